//! SQLite as a codec: encoding builds a database and gives its file, decoding checks and queries it.

use anyhow::{Result, ensure};
use rusqlite::{Connection, MAIN_DB};
use rvtti_bench_codecs::{Codec, run};

const BUILD: &str = "
    CREATE TABLE part(id INTEGER PRIMARY KEY, name TEXT, weight REAL, detail TEXT);
    CREATE TABLE sale(id INTEGER PRIMARY KEY, part INTEGER, amount INTEGER, day TEXT);
    CREATE INDEX sale_by_part ON sale(part, day);
    CREATE VIRTUAL TABLE note USING fts5(words);
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 4000)
    INSERT INTO part SELECT i, printf('part %x of kind%d', i * 2654435761 % 65521, i % 37),
        i * 7919 % 1000 / 8.0, json_object('colour', i % 11, 'sizes', json_array(i % 5, i % 9)) FROM n;
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 40000)
    INSERT INTO sale SELECT i, 1 + i * i % 3989, i * 31 % 500, date(2460000 + i * 13 % 700) FROM n;
    INSERT INTO note SELECT name FROM part;
    UPDATE part SET name = upper(name) WHERE id % 3 = 0;
    DELETE FROM sale WHERE amount % 10 = 7;
    VACUUM;";

const QUERIES: [&str; 5] = [
    "SELECT name, sum(amount * weight) AS total FROM sale JOIN part ON part.id = sale.part
     GROUP BY part.id ORDER BY total DESC, name LIMIT 200",
    "SELECT strftime('%Y-%m', day) AS month, count(DISTINCT part) FROM sale GROUP BY month",
    "SELECT id, avg(amount) OVER (PARTITION BY part ORDER BY day, id) FROM sale WHERE part < 400",
    "SELECT hex(name), detail ->> '$.sizes[1]' FROM part WHERE name LIKE '%a%kind1_'",
    "SELECT words, rank FROM note WHERE note MATCH 'kind3*' ORDER BY rank, rowid",
];

struct Sqlite;

impl Codec for Sqlite {
    const ENCODES: u32 = 2;
    const DECODES: u32 = 3;

    fn encode(&self) -> Result<Vec<Vec<u8>>> {
        let mut database = Connection::open_in_memory()?;
        database.execute_batch(BUILD)?;
        Ok(vec![database.serialize(MAIN_DB)?.to_vec()])
    }

    fn decode(&self, packets: &[Vec<u8>], consume: &mut dyn FnMut(&[u8])) -> Result<()> {
        let mut database = Connection::open_in_memory()?;
        database.deserialize_read_exact(MAIN_DB, &packets[0][..], packets[0].len(), false)?;
        let verdict: String = database.query_row("PRAGMA integrity_check", [], |row| row.get(0))?;
        ensure!(verdict == "ok", "the database is damaged: {verdict}");
        for query in QUERIES {
            let mut statement = database.prepare(query)?;
            let mut rows = statement.query([])?;
            while let Some(row) = rows.next()? {
                consume(format!("{:?} {:?}", row.get_ref(0)?, row.get_ref(1)?).as_bytes());
            }
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    run(&Sqlite)
}
