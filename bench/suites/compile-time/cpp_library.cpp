// Everyday C++: a web server's log is written, parsed and summarised with the standard library.
#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <deque>
#include <functional>
#include <iomanip>
#include <iterator>
#include <list>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <queue>
#include <regex>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

namespace {

struct Request {
  int time, user, bytes;
  std::string path;
};

struct Malformed {
  std::string line, reason;
};

using Entry = std::variant<Request, Malformed>;

std::string write_log(const std::uint8_t *noise, int size) {
  static const std::array<std::string, 5> folders{"docs", "images", "api", "shop", "blog"};
  std::ostringstream log;
  for (int at = 0; at + 4 <= size; at += 4) {
    log << std::setw(6) << std::setfill('0') << at << " user" << noise[at] % 23 << " /"
        << folders[noise[at + 1] % folders.size()] << '/' << noise[at + 2] % 9;
    log << (noise[at + 3] < 8 ? " ?" : " ") << noise[at + 3] * 37 << '\n';
  }
  return log.str();
}

std::optional<int> to_number(const std::string &text) {
  int number = 0;
  auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} ? std::optional(number) : std::nullopt;
}

std::vector<Entry> parse(const std::string &log) {
  const std::regex pattern(R"((\d+) user(\d+) (/[a-z]+/\d) (\S+))");
  std::vector<Entry> entries;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    try {
      std::smatch match;
      if (!std::regex_match(line, match, pattern))
        throw std::runtime_error("no match");
      entries.emplace_back(
          Request{std::stoi(match[1]), std::stoi(match[2]), to_number(match[4]).value(), match[3]});
    } catch (const std::exception &error) {
      entries.emplace_back(Malformed{line, error.what()});
    }
  }
  return entries;
}

struct Report {
  virtual ~Report() = default;
  virtual void add(const Request &) = 0;
  virtual void print(std::ostream &) = 0;
};

class Sizes : public Report {
  std::map<std::string, std::vector<double>> by_path;

  void add(const Request &request) override { by_path[request.path].push_back(request.bytes); }
  void print(std::ostream &out) override {
    for (auto &[path, sizes] : by_path) {
      auto middle = sizes.begin() + sizes.size() / 2;
      std::nth_element(sizes.begin(), middle, sizes.end());
      out << path << ' ' << *middle << ' '
          << std::accumulate(sizes.begin(), sizes.end(), 0.0) / sizes.size() << '\n';
    }
  }
};

class Cache : public Report {
  std::list<std::string> recent;
  std::unordered_map<std::string, std::list<std::string>::iterator> places;
  std::deque<int> hit_times;
  std::size_t busiest = 0;

  void add(const Request &request) override {
    if (auto found = places.find(request.path); found != places.end()) {
      recent.splice(recent.begin(), recent, found->second);
      hit_times.push_back(request.time);
      while (hit_times.front() < request.time - 200)
        hit_times.pop_front();
      busiest = std::max(busiest, hit_times.size());
      return;
    }
    places.emplace(request.path, recent.insert(recent.begin(), request.path));
    if (recent.size() > 16) {
      places.erase(recent.back());
      recent.pop_back();
    }
  }
  void print(std::ostream &out) override {
    recent.sort(std::greater<>());
    std::copy(recent.begin(), recent.end(), std::ostream_iterator<std::string>(out, ","));
    out << busiest << '\n';
  }
};

// The quickest way from the first page to each other one, along links that users took.
class Journeys : public Report {
  std::unordered_map<int, Request> last_of_user;
  std::multimap<std::string, std::pair<int, std::string>> links;

  void add(const Request &request) override {
    if (auto last = last_of_user.find(request.user); last != last_of_user.end())
      links.emplace(last->second.path, std::pair(request.time - last->second.time, request.path));
    last_of_user.insert_or_assign(request.user, request);
  }
  void print(std::ostream &out) override {
    using Arrival = std::pair<int, std::string>;
    std::priority_queue<Arrival, std::vector<Arrival>, std::greater<>> frontier;
    std::set<std::string> seen;
    std::vector<Arrival> arrivals;
    for (frontier.emplace(0, links.begin()->first); !frontier.empty();) {
      Arrival arrival = frontier.top();
      frontier.pop();
      if (!seen.insert(arrival.second).second)
        continue;
      for (auto [link, end] = links.equal_range(arrival.second); link != end; ++link)
        frontier.emplace(arrival.first + link->second.first, link->second.second);
      arrivals.push_back(std::move(arrival));
    }
    std::sort(arrivals.begin(), arrivals.end(),
              [](auto &left, auto &right) { return left.second < right.second; });
    for (const auto &[time, path] : arrivals)
      out << std::quoted(path) << std::hex << time << '\n';
  }
};

} // namespace

extern "C" std::uint64_t cpp_library(const std::uint8_t *noise, int size) {
  const std::vector<std::shared_ptr<Report>> reports{
      std::make_shared<Sizes>(), std::make_shared<Cache>(), std::make_shared<Journeys>()};
  std::ostringstream out;
  for (const Entry &entry : parse(write_log(noise, size))) {
    if (const auto *malformed = std::get_if<Malformed>(&entry))
      out << malformed->reason << ": " << malformed->line << '\n';
    else
      for (const auto &report : reports)
        report->add(std::get<Request>(entry));
  }
  for (const auto &report : reports)
    report->print(out);
  return std::hash<std::string>()(out.str());
}
