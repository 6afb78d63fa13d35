package io.muster.bootstrap.cache;

import io.muster.bootstrap.process.Jdk;
import io.muster.bootstrap.process.JvmFlags;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Class-data archives of Muster and its libraries, one for the launcher and one for ranks, which
 * save each JVM most of its start-up. They are recorded from a real job, the {@link Rehearsal},
 * once for each JDK and set of Muster's jars. Those jars lead a rank's class path, so the archive
 * serves every program. A JVM ignores an archive that is missing or does not fit.
 */
public final class ClassArchive {
  /** Set in the rehearsal's launcher: where its JVM 0 writes the ranks' archive. */
  private static final String RECORD_PROPERTY = "io.muster.archive.record";

  /** Set by the script that starts this process: where it will look for its archive next time. */
  public static final String LINK_PROPERTY = "io.muster.archive.link";

  private static final String RANKS = "ranks.jsa";
  private static final String LAUNCHER = "launcher.jsa";
  private static final int KEPT = 4;
  private static final long REHEARSAL_SECONDS = 300;

  private final List<String> firstJvmFlags;
  private final List<String> otherJvmFlags;

  private ClassArchive(List<String> firstJvmFlags, List<String> otherJvmFlags) {
    this.firstJvmFlags = firstJvmFlags;
    this.otherJvmFlags = otherJvmFlags;
  }

  /**
   * Finds the archives, or records them, and points the launcher's script at its own.
   *
   * @param launcherMain the main class of the {@code muster} command
   */
  public static ClassArchive forLauncher(
      Cache cache, List<Path> jars, String launcherMain, Consumer<String> say)
      throws IOException, InterruptedException {
    return prepare(cache, jars, launcherMain, say, LAUNCHER);
  }

  /**
   * The same on another host. An agent uses the ranks' archive, which has the cluster's classes.
   */
  public static ClassArchive forAgent(
      Cache cache, List<Path> jars, String launcherMain, Consumer<String> say)
      throws IOException, InterruptedException {
    return prepare(cache, jars, launcherMain, say, RANKS);
  }

  private static ClassArchive prepare(
      Cache cache, List<Path> jars, String launcherMain, Consumer<String> say, String own)
      throws IOException, InterruptedException {
    String recording = System.getProperty(RECORD_PROPERTY);
    if (recording != null) {
      return new ClassArchive(List.of("-XX:ArchiveClassesAtExit=" + recording), List.of());
    } else if (!jars.stream().allMatch(Files::isRegularFile)) {
      // The JVM archives no class from a folder.
      return new ClassArchive(List.of(), List.of());
    }
    String key = new Key().jdk().stamps(jars).name();
    Path entry = cache.entry("archives", key, KEPT, to -> rehearse(to, jars, launcherMain, say));
    link(entry.resolve(own));
    List<String> flags =
        Files.exists(entry.resolve(RANKS))
            ? List.of("-XX:SharedArchiveFile=" + entry.resolve(RANKS))
            : List.of();
    return new ClassArchive(flags, flags);
  }

  /** Returns the flags for a rank's JVM. */
  public List<String> flags(int jvm) {
    return jvm == 0 ? firstJvmFlags : otherJvmFlags;
  }

  @SuppressWarnings("SystemConsoleNull") // At worst, a script sees the note too.
  private static void rehearse(Path folder, List<Path> jars, String main, Consumer<String> say)
      throws IOException, InterruptedException {
    if (System.console() != null) {
      say.accept("recording a class archive, once, so that jobs start faster");
    }
    ProcessBuilder builder =
        new ProcessBuilder(
                Jdk.local().java(),
                "-XX:ArchiveClassesAtExit=" + folder.resolve(LAUNCHER),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "-D" + RECORD_PROPERTY + "=" + folder.resolve(RANKS),
                "-cp",
                jars.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator)),
                main,
                "run",
                "-n=5",
                "--ranks-per-jvm=2",
                "--timeout=" + REHEARSAL_SECONDS / 2,
                "-J-XX:TieredStopAtLevel=1",
                "-cp",
                jars.get(0).toString(),
                Rehearsal.class.getName())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("rehearsal.log").toFile());
    builder.environment().keySet().removeAll(JvmFlags.VARIABLES);
    Process rehearsal = builder.start();
    try {
      rehearsal.getOutputStream().close();
      if (!rehearsal.waitFor(REHEARSAL_SECONDS, TimeUnit.SECONDS) || rehearsal.exitValue() != 0) {
        if (!rehearsal.isAlive() && rehearsal.exitValue() > 128) {
          // Ctrl-C: no entry, so that the next launch tries again.
          throw new InterruptedException("the rehearsal was stopped");
        }
        rehearsal.destroyForcibly().waitFor();
        Files.deleteIfExists(folder.resolve(RANKS));
        Files.deleteIfExists(folder.resolve(LAUNCHER));
        say.accept(
            "no class archive could be recorded, so jobs start slowly; read rehearsal.log under %s, and delete its folder to try again"
                .formatted(folder.getParent()));
      }
    } finally {
      rehearsal.destroyForcibly();
    }
  }

  private static void link(Path archive) {
    String name = System.getProperty(LINK_PROPERTY);
    if (name == null) {
      return;
    }
    Path link = Path.of(name);
    try {
      if (!Files.isSymbolicLink(link) || !Files.readSymbolicLink(link).equals(archive)) {
        Path draft = Path.of(name + "." + ProcessHandle.current().pid());
        Files.move(Files.createSymbolicLink(draft, archive), link, StandardCopyOption.ATOMIC_MOVE);
      }
    } catch (IOException expected) {
      // The process then starts without its archive.
    }
  }
}
