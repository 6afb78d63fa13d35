package io.muster.runtime.resilient;

import io.muster.runtime.checkpoint.CheckpointFolder;
import io.muster.runtime.checkpoint.JobMarks;
import io.muster.runtime.run.Run;
import io.muster.runtime.settings.Setting;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Chooses the folder of each loop, and keeps those that one rank's program has used. */
final class Folders {
  private static final int MAX_PLAIN_NAME = 100;

  private final Run run;
  private final Map<Path, FolderClaim> claims = new HashMap<>();

  Folders(Run run) {
    this.run = run;
  }

  /** Returns the folder for a loop, or null if its checkpoints stay in memory. */
  @Nullable FolderClaim of(LoopSpec<?> spec, boolean inTask) {
    String setting = run.engine().settings().text(Setting.CHECKPOINT_DIR);
    Path root = Path.of(setting);
    Path chosen = spec.folder;
    if (chosen != null) {
      return claim(chosen, null, false);
    } else if (setting.isEmpty() || inTask) {
      // Submitted tasks come in no fixed order, and may run side by side.
      return null;
    } else if (run.isCall()) {
      return spec.name.isEmpty() ? null : claim(root.resolve(ofCall(spec.name)), null, true);
    }
    long serial = run.id().serial();
    return serial == 0
        ? claim(root, null, true)
        : claim(root.resolve(JobMarks.folderOfRun(serial)), root, true);
  }

  /** A name may be any text, and some file systems ignore case. */
  private static String ofCall(String name) {
    return "call-"
        + (name.length() <= MAX_PLAIN_NAME && name.matches("[a-z0-9._-]+")
            ? name
            : UUID.nameUUIDFromBytes(name.getBytes(StandardCharsets.UTF_8)));
  }

  private FolderClaim claim(Path path, @Nullable Path root, boolean fromSetting) {
    // A call gives its folder up after each loop.
    return run.isCall()
        ? new FolderClaim(run, path, root, fromSetting)
        : claims.computeIfAbsent(
            path.toAbsolutePath().normalize(),
            key -> new FolderClaim(run, path, root, fromSetting));
  }

  CheckpointFolder at(Path path) {
    return new CheckpointFolder(run.engine().host().checkpoints().storage(path));
  }
}
