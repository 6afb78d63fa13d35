package io.muster.test.simulation;

import com.esotericsoftware.kryo.io.Output;
import io.muster.runtime.checkpoint.Storage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * A folder that keeps no more than POSIX promises. At a loss of power each file keeps what was
 * synced and any part of the rest, and each change to the folder since its last sync stays or goes
 * by itself.
 */
final class SimulatedDisk implements Storage {
  private final SplittableRandom random;
  private final Faults faults;
  private final Map<String, File> durable = new TreeMap<>();
  private final List<Consumer<Map<String, File>>> unsynced = new ArrayList<>();
  private Map<String, File> visible = new TreeMap<>();

  /** Comes before each call that changes anything, and may fail it or end its caller. */
  interface Faults {
    void before(String call, String file) throws IOException;
  }

  private static final class File {
    final ByteArrayOutputStream content = new ByteArrayOutputStream();
    int syncedBytes;
  }

  SimulatedDisk(SplittableRandom random, Faults faults) {
    this.random = random;
    this.faults = faults;
  }

  /** Tells whether anything was lost. */
  boolean losePower() {
    boolean lost = false;
    for (Consumer<Map<String, File>> change : unsynced) {
      if (random.nextBoolean()) {
        change.accept(durable);
      } else {
        lost = true;
      }
    }
    unsynced.clear();
    for (File file : durable.values()) {
      byte[] bytes = file.content.toByteArray();
      int kept = random.nextInt(file.syncedBytes, bytes.length + 1);
      lost |= kept < bytes.length;
      // The length may have reached the disk without the data.
      Arrays.fill(bytes, kept, bytes.length, (byte) 0);
      file.content.reset();
      file.content.write(bytes, 0, random.nextBoolean() ? kept : bytes.length);
      file.syncedBytes = file.content.size();
    }
    visible = new TreeMap<>(durable);
    return lost;
  }

  private void change(Consumer<Map<String, File>> change) {
    change.accept(visible);
    unsynced.add(change);
  }

  private File find(String name) throws IOException {
    File file = visible.get(name);
    if (file == null) {
      throw new NoSuchFileException(name);
    }
    return file;
  }

  @Override
  public List<String> list() {
    return List.copyOf(visible.keySet());
  }

  @Override
  public boolean exists(String name) {
    return visible.containsKey(name);
  }

  @Override
  public Storage subfolder(String name) {
    throw new AssertionError("the simulated job has one run");
  }

  @Override
  public long size(String name) throws IOException {
    return find(name).content.size();
  }

  @Override
  public InputStream read(String name) throws IOException {
    return new ByteArrayInputStream(find(name).content.toByteArray());
  }

  @Override
  public Output create(String name) throws IOException {
    faults.before("create", name);
    if (visible.containsKey(name)) {
      throw new FileAlreadyExistsException(name);
    }
    File file = new File();
    change(files -> files.put(name, file));
    return new Output() {
      @Override
      public void write(byte[] bytes) throws IOException {
        faults.before("write", name);
        file.content.writeBytes(bytes);
      }

      @Override
      public void sync() throws IOException {
        faults.before("sync", name);
        file.syncedBytes = file.content.size();
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public void rename(String from, String to) throws IOException {
    faults.before("rename", from);
    File file = find(from);
    change(
        files -> {
          files.remove(from);
          files.put(to, file);
        });
  }

  @Override
  public void delete(String name) throws IOException {
    faults.before("delete", name);
    change(files -> files.remove(name));
  }

  @Override
  public void syncFolder() throws IOException {
    faults.before("syncFolder", "");
    unsynced.forEach(change -> change.accept(durable));
    unsynced.clear();
  }
}
