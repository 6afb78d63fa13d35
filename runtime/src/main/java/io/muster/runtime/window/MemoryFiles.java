package io.muster.runtime.window;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Memory that the processes of one host can map. Thread-safe. */
public interface MemoryFiles {
  /** How another process finds a file: by its creator's descriptor. The id is random. */
  record Address(long id, int pid, int descriptor) {
    /** For memory that only its own process can find. */
    static Address withoutFile(long id) {
      return new Address(id, 0, -1);
    }

    boolean hasFile() {
      return descriptor >= 0;
    }
  }

  /** Others can open the file until {@code descriptor} is closed. Mappings outlast that. */
  record Created(Address address, ByteBuffer memory, Closeable descriptor) {}

  /** Returns zeroed memory, whose first eight bytes the caller must set to the id. */
  Created create(long id, int bytes) throws IOException;

  ByteBuffer open(Address address) throws IOException;

  /** Deletes the empty file that a process leaves if it is killed in the instant of creating it. */
  void sweep();
}
