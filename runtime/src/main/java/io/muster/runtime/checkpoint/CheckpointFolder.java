package io.muster.runtime.checkpoint;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/**
 * The checkpoints in one folder. Its order of writes and syncs keeps one invariant through any loss
 * of power: a checkpoint whose manifest is there is whole. It touches no file of another name.
 */
public final class CheckpointFolder {
  private static final int MAX_MANIFEST_BYTES = 256 << 20;

  private final Storage storage;

  public CheckpointFolder(Storage storage) {
    this.storage = storage;
  }

  /** Returns the checkpoints that have a manifest, newest first. */
  public List<CheckpointName> committed() throws IOException {
    return committed(storage.list());
  }

  static List<CheckpointName> committed(List<String> files) {
    List<String> manifests =
        files.stream().filter(file -> file.endsWith(CheckpointName.MANIFEST)).toList();
    return List.copyOf(byCheckpoint(manifests).keySet());
  }

  /** Returns the checkpoints that have any file, newest first. */
  public List<CheckpointName> begun() throws IOException {
    return List.copyOf(byCheckpoint(storage.list()).keySet());
  }

  /** Sorts files by their checkpoints, newest first, and leaves out all others. */
  static NavigableMap<CheckpointName, List<String>> byCheckpoint(List<String> files) {
    NavigableMap<CheckpointName, List<String>> found = new TreeMap<>(CheckpointName.NEWEST_FIRST);
    for (String file : files) {
      CheckpointName name = CheckpointName.ofFile(file);
      if (name != null) {
        found.computeIfAbsent(name, first -> new ArrayList<>()).add(file);
      }
    }
    return found;
  }

  /** Throws what is wrong with the manifest, if anything is. */
  public Manifest manifest(CheckpointName name) throws IOException {
    try (InputStream in = storage.read(name.manifest())) {
      return Manifest.parse(name.manifest(), in.readNBytes(MAX_MANIFEST_BYTES));
    }
  }

  /** Throws what is wrong with a part, if anything is. */
  public void verify(Manifest manifest, int rank) throws IOException {
    ChunkPool pool = new ChunkPool();
    scan(manifest, rank, pool, pool::give);
  }

  /** Returns a part that has passed its checksum. */
  public Snapshot read(Manifest manifest, int rank, ChunkPool pool) throws IOException {
    List<byte[]> chunks = new ArrayList<>();
    scan(manifest, rank, pool, chunks::add);
    return new Snapshot(chunks, manifest.version());
  }

  private void scan(Manifest manifest, int rank, ChunkPool pool, Consumer<byte[]> each)
      throws IOException {
    String file = manifest.name().part(rank);
    Manifest.Part part = manifest.parts().get(rank);
    checkSize(file, part);
    CRC32C checksum = new CRC32C();
    try (InputStream in = storage.read(file)) {
      for (long left = part.bytes(); left > 0; left -= ChunkPool.CHUNK_BYTES) {
        byte[] chunk = pool.take(left);
        if (in.readNBytes(chunk, 0, chunk.length) < chunk.length) {
          throw new IOException(file + " ends early");
        }
        checksum.update(chunk);
        each.accept(chunk);
      }
    }
    if ((int) checksum.getValue() != part.checksum()) {
      throw new IOException(file + " fails its checksum");
    }
  }

  private void checkSize(String file, Manifest.Part part) throws IOException {
    long size = storage.size(file);
    if (size != part.bytes()) {
      throw new IOException("%s has %s bytes instead of %s".formatted(file, size, part.bytes()));
    }
  }

  /** Returns once the part and its name are on the disk. */
  Manifest.Part write(CheckpointName name, int rank, Snapshot state) throws IOException {
    CRC32C checksum = new CRC32C();
    try (Storage.Output out = storage.create(name.part(rank))) {
      for (byte[] chunk : state.chunks()) {
        checksum.update(chunk);
        out.write(chunk);
      }
      out.sync();
    }
    storage.syncFolder();
    return new Manifest.Part(state.bytes(), (int) checksum.getValue());
  }

  /** Makes a checkpoint count. Call it only once every part has been written. */
  void publish(Manifest manifest) throws IOException {
    CheckpointName name = manifest.name();
    for (int rank = 0; rank < manifest.parts().size(); rank++) {
      try {
        checkSize(name.part(rank), manifest.parts().get(rank));
      } catch (NoSuchFileException e) {
        throw new IOException(
            "rank 0 cannot see the file of rank %s; all hosts must share the folder"
                .formatted(rank),
            e);
      }
    }
    try (Storage.Output out = storage.create(name.draft())) {
      out.write(manifest.format());
      out.sync();
    }
    storage.rename(name.draft(), name.manifest());
    storage.syncFolder();
  }

  /** Deletes files of checkpoints, the manifests first and in the order given. */
  void delete(List<String> files) throws IOException {
    List<String> rest = new ArrayList<>();
    for (String file : files) {
      if (file.endsWith(CheckpointName.MANIFEST)) {
        storage.delete(file);
      } else {
        rest.add(file);
      }
    }
    if (!rest.isEmpty()) {
      // No manifest may outlast its parts, not even one that a dead process has deleted.
      storage.syncFolder();
    }
    for (String file : rest) {
      storage.delete(file);
    }
  }

  /** Words a failure for users. Some of the JDK's exceptions give only a path as their message. */
  public static String describe(IOException failure) {
    if (failure instanceof NoSuchFileException missing) {
      return missing.getFile() + " is missing";
    }
    boolean bare =
        failure.getMessage() == null
            || (failure instanceof FileSystemException e && e.getReason() == null);
    return bare ? failure.toString() : String.valueOf(failure.getMessage());
  }
}
