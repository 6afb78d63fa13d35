package io.muster.bootstrap.cache;

import io.muster.actors.system.PekkoConfig;
import io.muster.bootstrap.process.ExitStatus;
import io.muster.bootstrap.process.Jdk;
import io.muster.bootstrap.process.UserOptions;
import io.muster.bootstrap.scheduler.Allocation;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * A class-data archive of the JDK, Muster and its libraries, which saves each JVM most of its
 * start-up. A parsed copy of Pekko's configuration is kept beside the archive.
 *
 * <p>The archive holds the classes that a real job loads. That job is the {@link TrainingRun},
 * which runs once for each JDK and set of Muster's jars. Those jars lead every class path, so the
 * archive serves the launcher, the agents and all programs. A JVM ignores an archive that does not
 * fit.
 */
public final class ClassArchive {
  /**
   * Set by the script that starts this process. It names the symbolic link at which the script will
   * look for the archive next time.
   */
  public static final String LINK_PROPERTY = "io.muster.archive.link";

  /** Set in the training run's launcher: where its JVM 0 lists the classes that it loads. */
  private static final String RECORD_PROPERTY = "io.muster.archive.record";

  private static final String CLASSES = "classes.jsa";
  private static final String CONFIG = "pekko.ser";
  private static final String LOG = "training.log";
  private static final int KEPT = 4;
  private static final long STEP_SECONDS = 300;

  /** No archive: JVMs start slowly, and work all the same. */
  public static final ClassArchive NONE = new ClassArchive(List.of(), List.of());

  private final List<String> firstJvmFlags;
  private final List<String> otherJvmFlags;

  private ClassArchive(List<String> firstJvmFlags, List<String> otherJvmFlags) {
    this.firstJvmFlags = firstJvmFlags;
    this.otherJvmFlags = otherJvmFlags;
  }

  /**
   * Finds this host's archive, or records it.
   *
   * @param launcherMain the main class of the {@code muster} command
   */
  public static ClassArchive prepare(
      Cache cache, List<Path> jars, String launcherMain, Consumer<String> say)
      throws IOException, InterruptedException {
    String recording = System.getProperty(RECORD_PROPERTY);
    if (recording != null) {
      String config = configFlag(Path.of(recording).resolveSibling(CONFIG));
      return new ClassArchive(
          List.of(config, "-XX:DumpLoadedClassList=" + recording), List.of(config));
    } else if (!jars.stream().allMatch(Files::isRegularFile)) {
      // The JVM archives no class from a folder.
      return NONE;
    }
    String key = new CacheKey().jdk().stamps(jars).name();
    Path entry = cache.entry("archives", key, KEPT, to -> record(to, jars, launcherMain, say));
    link(entry.resolve(CLASSES));
    List<String> flags = new ArrayList<>(List.of(configFlag(entry.resolve(CONFIG))));
    if (Files.exists(entry.resolve(CLASSES))) {
      flags.add("-XX:SharedArchiveFile=" + entry.resolve(CLASSES));
    }
    return new ClassArchive(flags, flags);
  }

  private static String configFlag(Path file) {
    return "-D" + PekkoConfig.SAVED_PROPERTY + "=" + file;
  }

  /** Returns the flags for a rank's JVM. */
  public List<String> flags(int jvm) {
    return jvm == 0 ? firstJvmFlags : otherJvmFlags;
  }

  @SuppressWarnings("SystemConsoleNull") // At worst, a script sees the note too.
  private static void record(Path folder, List<Path> jars, String main, Consumer<String> say)
      throws IOException, InterruptedException {
    if (System.console() != null) {
      say.accept("recording a class archive, once, so that jobs start faster");
    }
    PekkoConfig.save(folder.resolve(CONFIG));
    Path ofLauncher = folder.resolve("launcher.classes");
    Path ofRank = folder.resolve("rank.classes");
    String classPath =
        jars.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator));
    boolean recorded =
        java(
                folder,
                "-XX:DumpLoadedClassList=" + ofLauncher,
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-D" + RECORD_PROPERTY + "=" + ofRank,
                "-cp",
                classPath,
                main,
                "run",
                "-n=3",
                "--profile",
                "--timeout=" + STEP_SECONDS / 2,
                "-J-XX:TieredStopAtLevel=1",
                "-cp",
                jars.get(0).toString(),
                TrainingRun.class.getName())
            && java(
                folder,
                "-Xshare:dump",
                "-XX:SharedClassListFile=" + merge(ofLauncher, ofRank),
                "-XX:SharedArchiveFile=" + folder.resolve(CLASSES),
                "-XX:+UseG1GC",
                "-Xmx512m",
                "-cp",
                classPath);
    if (!recorded) {
      Files.deleteIfExists(folder.resolve(CLASSES));
      say.accept(
          "no class archive could be recorded, so jobs start slowly; read %s under %s, and delete its folder to try again"
              .formatted(LOG, folder.getParent()));
    }
  }

  /**
   * Merges two lists of classes. It drops the classes of custom loaders, and the ids that newer
   * JDKs write, which only such classes need.
   */
  private static Path merge(Path one, Path other) throws IOException {
    Set<String> lines = new LinkedHashSet<>();
    for (Path list : List.of(other, one)) {
      Files.readAllLines(list).stream()
          .filter(line -> !line.contains(" source: "))
          .forEach(line -> lines.add(line.replaceFirst(" id: \\d+$", "")));
    }
    return Files.write(one.resolveSibling("all.classes"), lines);
  }

  /** Runs a JVM to its end, and tells whether it succeeded. */
  private static boolean java(Path folder, String... arguments)
      throws IOException, InterruptedException {
    ProcessBuilder builder =
        new ProcessBuilder(Jdk.local().java(), "-XX:-UsePerfData")
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(folder.resolve(LOG).toFile()));
    builder.command().addAll(List.of(arguments));
    builder.environment().keySet().removeAll(UserOptions.VARIABLES);
    // The training run stays on this host, whatever allocation is around it.
    builder.environment().keySet().removeAll(Allocation.VARIABLES);
    Process process = builder.start();
    try {
      process.getOutputStream().close();
      boolean ended = process.waitFor(STEP_SECONDS, TimeUnit.SECONDS);
      if (ended && ExitStatus.isSignal(process.exitValue())) {
        // Stopped, as by Ctrl-C. Throwing leaves no cache entry, so the next launch tries again.
        throw new InterruptedException("the training run was stopped");
      }
      return ended && process.exitValue() == 0;
    } finally {
      process.destroyForcibly();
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
