package io.muster.test.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.bootstrap.cli.Main;
import io.muster.bootstrap.launched.RankMain;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A real {@code muster} command, or a plain JVM, with the tests' class path. Every wait has a
 * deadline, and closing it kills whatever it started.
 *
 * <pre>{@code
 * try (Launch job = Launch.run(Ring.class, "-n", "3").args("10").start()) {
 *   job.awaitLine("ready");
 *   job.kill(job.jvmPid(1));
 *   job.assertExit(1);
 *   assertThat(job.stderr()).containsOnlyOnce("killed by signal 9");
 * }
 * }</pre>
 */
public final class Launch implements AutoCloseable {
  /** The longest that any wait takes, unless it is given a limit of its own. */
  public static final Duration DEADLINE = Duration.ofMinutes(2);

  /** The launcher's cache. */
  public static final Path CACHE = Path.of("target", "muster-cache").toAbsolutePath();

  private static final String JAVA =
      Path.of(System.getProperty("java.home"), "bin/java").toString();
  private static final Path ARCHIVE = CACHE.resolve("archives/launcher.jsa");
  private static final Pattern NOT_MUSTERS =
      Pattern.compile(
          "(test-classes|examples/target/classes|/(junit|opentest4j|apiguardian|assertj|byte-buddy"
              + "|archunit|surefire|slf4j-simple|muster-examples|pekko-actor-testkit|pekko-testkit)"
              + "[^/]*\\.jar)/?$");

  private final Process process;
  private final String mark;
  private final Path sharedMemory;
  private final Path cache;
  private final Transcript out;
  private final Transcript err;

  private Launch(Process process, String mark, Path sharedMemory, Path cache) {
    this.process = process;
    this.mark = mark;
    this.sharedMemory = sharedMemory;
    this.cache = cache;
    out = Transcript.of(process.getInputStream());
    err = Transcript.of(process.getErrorStream());
  }

  /** Prepares {@code muster run OPTIONS -cp TESTS MAIN}. */
  public static Builder run(Class<?> main, String... options) {
    return muster("run").args(options).args("-cp", classPath(false), main.getName());
  }

  /** Prepares {@code muster WORDS}. */
  public static Builder muster(String... words) {
    List<String> command = jvm(ARCHIVE);
    // As the muster script does.
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-Dsun.misc.unsafe.memory.access=allow"));
    command.add("-Dio.muster.archive.link=" + ARCHIVE);
    command.add("-Dio.muster.examples=" + classPath(false));
    command.addAll(List.of("-cp", classPath(true), Main.class.getName()));
    return new Builder(command, false).args(words);
  }

  /** Prepares {@code SCRIPT WORDS}, for a {@code muster} script. */
  public static Builder script(Path script, String... words) {
    return new Builder(List.of(script.toString()), false)
        .env("JAVA_HOME", System.getProperty("java.home"))
        .args(words);
  }

  /** Prepares {@code java FLAGS MAIN}, with no launcher. */
  public static Builder java(Class<?> main, String... flags) {
    List<String> command = jvm(ARCHIVE);
    if (Runtime.version().feature() >= 23) {
      // As docs/embedding.md asks of a JVM that the launcher does not start.
      command.add("--sun-misc-unsafe-memory-access=allow");
    }
    command.addAll(List.of(flags));
    command.addAll(
        List.of("-cp", classPath(true) + File.pathSeparator + classPath(false), main.getName()));
    return new Builder(command, true);
  }

  private static List<String> jvm(Path archive) {
    List<String> command =
        new ArrayList<>(List.of(JAVA, "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xlog:disable"));
    if (Files.exists(archive)) {
      command.add("-XX:SharedArchiveFile=" + archive);
    }
    return command;
  }

  /**
   * Returns the part of the tests' class path that a distribution's {@code lib} holds, or the rest.
   */
  public static String classPath(boolean musters) {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
        // Micrometer is optional, so every launch shows that Muster runs without it.
        .filter(entry -> !entry.contains("micrometer-core"))
        .filter(entry -> NOT_MUSTERS.matcher(entry).find() != musters)
        .map(entry -> Path.of(entry).toAbsolutePath())
        .filter(Files::exists)
        .map(Path::toString)
        .collect(Collectors.joining(File.pathSeparator));
  }

  /** A command that has not started yet. */
  public static final class Builder {
    private final List<String> prefix = new ArrayList<>();
    private final List<String> command;
    private final boolean plain;
    private final List<String> words = new ArrayList<>();
    private final Map<String, String> environment = new HashMap<>();
    private Path directory = Path.of("").toAbsolutePath();

    private Builder(List<String> command, boolean plain) {
      this.command = command;
      this.plain = plain;
      environment.put("MUSTER_CACHE", CACHE.toString());
    }

    /** Adds arguments at the end. */
    public Builder args(String... more) {
      words.addAll(List.of(more));
      return this;
    }

    public Builder env(String name, String value) {
      environment.put(name, value);
      return this;
    }

    public Builder in(Path workingDirectory) {
      directory = workingDirectory;
      return this;
    }

    /** Runs it through another command, such as {@code nsenter}. */
    public Builder under(List<String> wrapper) {
      prefix.addAll(wrapper);
      return this;
    }

    /** Returns the command as a line for a shell, with no mark that closing would find it by. */
    String line() {
      return Stream.concat(command.stream(), words.stream())
          .map(word -> "'" + word.replace("'", "'\\''") + "'")
          .collect(Collectors.joining(" "));
    }

    public Launch start() {
      try {
        Path memory = Path.of(Files.isWritable(Path.of("/dev/shm")) ? "/dev/shm" : "target");
        Path sharedMemory = Files.createTempDirectory(memory.toAbsolutePath(), "launch-");
        String mark = "-Dio.muster.test=" + UUID.randomUUID();
        List<String> flags = List.of(mark, "-Dmuster.shared-memory-dir=" + sharedMemory);
        List<String> all = new ArrayList<>(command);
        all.addAll(words);
        if (plain) {
          // Plain JVMs of one job are launched apart, and must agree on the folder.
          all.add(1, mark);
        } else if (!words.isEmpty() && words.get(0).matches("run|example|bench")) {
          all.addAll(command.size() + 1, flags.stream().map(flag -> "-J" + flag).toList());
        }
        all.addAll(0, prefix);
        ProcessBuilder builder = new ProcessBuilder(all).directory(directory.toFile());
        builder.environment().putAll(environment);
        return new Launch(
            builder.start(), mark, sharedMemory, Path.of(environment.get("MUSTER_CACHE")));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    /** Runs it to its end with no input, checks as {@link #assertExit} does, and closes it. */
    public Launch finish(int status) {
      try (Launch launch = start()) {
        launch.endInput();
        launch.assertExit(status);
        return launch;
      }
    }
  }

  /** Waits for a line of standard output in which the pattern is found, after the last such. */
  public MatchResult awaitLine(String regex) {
    return out.next(regex, DEADLINE).orElseThrow(() -> failure("printed no line like " + regex));
  }

  /** The same for standard error. */
  public MatchResult awaitError(String regex) {
    return err.next(regex, DEADLINE).orElseThrow(() -> failure("printed no error like " + regex));
  }

  /** Writes a line to standard input. */
  public void type(String line) {
    try {
      OutputStream in = process.getOutputStream();
      in.write((line + "\n").getBytes(UTF_8));
      in.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void endInput() {
    try {
      process.getOutputStream().close();
    } catch (IOException expected) {
      // It has ended, and needs no telling.
    }
  }

  public String stdout() {
    return out.text();
  }

  public String stderr() {
    return err.text();
  }

  /** Returns the process id of the launcher, or of the plain JVM. */
  public long pid() {
    return process.pid();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  /** Returns the running processes that carry this launch's mark, wherever their parent is. */
  public List<ProcessHandle> processes() {
    return ProcessHandle.allProcesses().filter(each -> commandLine(each).contains(mark)).toList();
  }

  /** Returns the process ids of the JVMs that the launcher has running. */
  public List<Long> jvmPids() {
    return jvms("").stream().map(ProcessHandle::pid).toList();
  }

  /** Waits for the JVM with this index. Spares follow the founders, and newcomers the spares. */
  public long jvmPid(int index) {
    List<ProcessHandle> found = new ArrayList<>();
    await("started no JVM " + index, () -> found.addAll(jvms(index + " ")));
    return found.get(0).pid();
  }

  private List<ProcessHandle> jvms(String index) {
    String flag = " -D" + RankMain.INDEX_PROPERTY + "=" + index;
    return processes().stream()
        .filter(each -> each.info().command().orElse("").endsWith("/java"))
        .filter(each -> commandLine(each).contains(flag))
        .toList();
  }

  /** The JDK's own reading stops after 4,096 bytes, and a rank's command line is longer. */
  public static String commandLine(ProcessHandle process) {
    try {
      byte[] words = Files.readAllBytes(Path.of("/proc/" + process.pid() + "/cmdline"));
      return new String(words, StandardCharsets.UTF_8).replace('\0', ' ');
    } catch (IOException ended) {
      return "";
    }
  }

  /** Sends SIGKILL to a process of this launch. */
  public void kill(long pid) {
    ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly);
  }

  /** Sends a signal such as {@code STOP} to a process of this launch. */
  public void signal(long pid, String name) {
    Commands.run("sh", "-c", "kill -s " + name + " " + pid);
  }

  public int awaitExit() {
    return awaitExit(DEADLINE);
  }

  public int awaitExit(Duration limit) {
    try {
      if (!process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS)) {
        throw failure("did not end within " + limit);
      }
      out.awaitEnd(DEADLINE);
      err.awaitEnd(DEADLINE);
      return process.exitValue();
    } catch (InterruptedException e) {
      throw (AssertionError) failure("was interrupted").initCause(e);
    }
  }

  /** Waits for the end, and checks the status and that nothing is left. */
  public void assertExit(int status) {
    assertThat(awaitExit()).as("the exit status%s", this).isEqualTo(status);
    assertNothingLeft();
  }

  /** Waits until no process, shared-memory file or listing of this launch is left. */
  public void assertNothingLeft() {
    await("left a process behind", () -> processes().isEmpty());
    assertThat(sharedMemory).isEmptyDirectory();
    File[] hosts = cache.resolve("jobs").toFile().listFiles();
    for (File host : hosts == null ? new File[0] : hosts) {
      assertThat(new File(host, String.valueOf(pid()))).doesNotExist();
    }
  }

  /** Polls for what gives no notice, such as the end of a process that is not a child. */
  public void await(String otherwise, BooleanSupplier condition) {
    if (!Commands.eventually(condition)) {
      throw failure(otherwise);
    }
  }

  private AssertionError failure(String what) {
    return new AssertionError("the command " + what + this);
  }

  @Override
  public String toString() {
    return "\n--- standard output\n" + out.tail() + "--- standard error\n" + err.tail();
  }

  @Override
  public void close() {
    List<ProcessHandle> family = process.descendants().toList();
    process.toHandle().destroyForcibly();
    family.forEach(ProcessHandle::destroyForcibly);
    Commands.eventually(
        () -> {
          List<ProcessHandle> left = processes();
          left.forEach(ProcessHandle::destroyForcibly);
          return left.isEmpty();
        });
    File[] files = sharedMemory.toFile().listFiles();
    Stream.of(files == null ? new File[0] : files).forEach(File::delete);
    sharedMemory.toFile().delete();
  }
}
