// Preloaded into a server, this moves its clock by the seconds in the file that
// CLOCK_FILE names. The file holds one native 64-bit integer, and may change.

#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <time.h>

static int64_t none;
static volatile int64_t *offset = &none;

__attribute__((constructor)) static void watch(void) {
  void *mapped = mmap(NULL, sizeof none, PROT_READ, MAP_SHARED, open(getenv("CLOCK_FILE"), O_RDONLY), 0);
  if (mapped == MAP_FAILED) abort();
  offset = mapped;
}

int gettimeofday(struct timeval *restrict now, void *restrict zone) {
  struct timespec real;
  clock_gettime(CLOCK_REALTIME, &real);
  now->tv_sec = real.tv_sec + *offset;
  now->tv_usec = real.tv_nsec / 1000;
  return 0;
}
