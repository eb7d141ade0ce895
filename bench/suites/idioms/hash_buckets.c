/* The bucket of each hash, in a table of any size. */
void hash_buckets(unsigned *buckets, const unsigned *hashes, unsigned long count, unsigned size) {
  while (count--)
    *buckets++ = *hashes++ % size;
}
