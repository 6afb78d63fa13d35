package io.muster.runtime.resilient;

import io.muster.runtime.checkpoint.CheckpointFolder;
import io.muster.runtime.checkpoint.CheckpointHost;
import io.muster.runtime.event.Result;
import io.muster.runtime.run.Run;
import io.muster.runtime.settings.Setting;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The folders that one rank's program uses. Each stays locked until the run ends. */
final class Folders {
  private final Run run;
  private final CheckpointHost host;
  private final Set<Path> joined = new HashSet<>();

  Folders(Run run) {
    this.run = run;
    this.host = run.engine().host().checkpoints();
  }

  /**
   * Returns the folder that the setting gives this run. Those of one job must not take each other's
   * results, so a later run gets a subfolder by its number, and a call one by what its task holds.
   */
  @Nullable Path fromSetting() {
    String setting = run.engine().settings().text(Setting.CHECKPOINT_DIR);
    if (setting.isEmpty()) {
      return null;
    }
    Path folder = Path.of(setting);
    Result task = run.task();
    if (task != null) {
      return folder.resolve(
          "call-" + UUID.nameUUIDFromBytes(Objects.requireNonNull(task.value()).toArray()));
    }
    return run.id().serial() == 0 ? folder : folder.resolve("run-" + run.id().serial());
  }

  CheckpointFolder at(Path path) {
    return new CheckpointFolder(host.storage(path));
  }

  /** Locks a folder for the run, or throws if another run has. */
  Closeable claim(Path path) throws IOException {
    return untilTheEnd(host.lock(path, run.id().toString(), true));
  }

  /**
   * Adds this rank's lock to a folder that the run has claimed, so that one death cannot free it.
   */
  void join(Path path) throws IOException {
    if (!joined.contains(path)) {
      untilTheEnd(host.lock(path, run.id().toString(), false));
      joined.add(path);
    }
  }

  boolean hasJoined(Path path) {
    return joined.contains(path);
  }

  private Closeable untilTheEnd(Closeable lock) {
    var unused = run.conclusion().thenRun(() -> release(lock));
    return lock;
  }

  static void release(Closeable lock) {
    try {
      lock.close();
    } catch (IOException expected) {
      // The lock goes with its descriptor, whatever closing that reports.
    }
  }
}
