#include "model/load.h"

namespace headroom {

Work& Work::operator+=(const Work& other) {
  buffers += other.buffers;
  buffers_read += other.buffers_read;
  rows += other.rows;
  wal_bytes += other.wal_bytes;
  temp_bytes += other.temp_bytes;
  server_ms += other.server_ms;
  io_ms += other.io_ms;
  return *this;
}

Work Work::operator*(double factor) const {
  return {buffers * factor,    buffers_read * factor, rows * factor, wal_bytes * factor,
          temp_bytes * factor, server_ms * factor,    io_ms * factor};
}

}  // namespace headroom
