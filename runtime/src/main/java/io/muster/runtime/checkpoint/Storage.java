package io.muster.runtime.checkpoint;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/**
 * The files of one folder. Calls block, so never make one under the runtime's lock. What is written
 * may be lost with the power until it is synced, and so may a file's creation, renaming or deletion
 * until the folder is. Thread-safe.
 */
public interface Storage {
  List<String> list() throws IOException;

  boolean exists(String name) throws IOException;

  Storage subfolder(String name);

  long size(String name) throws IOException;

  InputStream read(String name) throws IOException;

  /** Creates a file that only its owner can read, and fails if there is one of that name. */
  Output create(String name) throws IOException;

  /** Atomic. */
  void rename(String from, String to) throws IOException;

  /** Does nothing if there is no such file. */
  void delete(String name) throws IOException;

  void syncFolder() throws IOException;

  /** A file that is being written. */
  interface Output extends Closeable {
    void write(byte[] bytes) throws IOException;

    void sync() throws IOException;
  }
}
