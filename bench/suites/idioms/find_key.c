/* A linear look-up in an array of pairs. */
struct entry {
  int key, value;
};
int find_key(const struct entry *table, int count, int key) {
  while (count--) {
    if (table->key == key)
      return table->value;
    table++;
  }
  return -1;
}
