package io.muster.test.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.bootstrap.Muster;
import io.muster.bootstrap.hosts.Host;
import io.muster.bootstrap.ssh.RemoteHost;
import io.muster.bootstrap.ssh.Ssh;
import io.muster.runtime.settings.Settings;
import io.muster.test.launch.Launch;
import io.muster.test.launch.Programs;
import io.muster.test.launch.Sockets;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("hosts")
class SshLaunchTest {
  private static final String OWN_MEMORY = "--set=muster.shared-memory-dir=/dev/shm";

  @TempDir static Path folder;
  private static Network network;

  @BeforeAll
  static void boot() throws IOException {
    network = Network.create(folder);
  }

  @AfterAll
  static void shutDown() {
    network.close();
  }

  private static List<Object> shippedFiles(String host) throws IOException {
    try (Stream<Path> files = Files.list(network.home(host).resolve(".cache/muster/shipped"))) {
      List<Path> all = files.sorted().toList();
      List<Object> inodes = new ArrayList<>();
      for (Path file : all) {
        inodes.add(Files.getAttribute(file, "unix:ino"));
      }
      return inodes;
    }
  }

  @Test
  void cgVerifiesAcrossThreeHostsWhoseJarsAreShippedOnce() throws IOException {
    Launch.Builder cg = Launch.muster("example", "--hosts", "h1:2,h2,h3", OWN_MEMORY, "cg", "S");
    try (Launch launch = network.launch(cg)) {
      launch.assertExit(0);
      assertThat(launch.stdout()).contains("VERIFIED").doesNotContain("NOT VERIFIED");
      assertThat(launch.stderr()).isEmpty();
    }
    network.assertNoSharedMemoryLeft();
    List<Object> shipped = shippedFiles("h1");

    try (Launch launch = network.launch(Launch.muster("example", "--hosts", "h1", "hello"))) {
      launch.assertExit(0);
    }

    assertThat(shippedFiles("h1")).isNotEmpty().isEqualTo(shipped);
    assertThat(network.home("h1").resolve(".cache/muster/archives"))
        .isDirectoryRecursivelyContaining("glob:**/classes.jsa");
  }

  @Test
  void jvmsShareMemoryWithinAHostAndListenWhereTheOtherHostsReachThem() throws IOException {
    Launch.Builder waiter = Launch.run(Programs.Waiter.class, "--hosts=h1:2,h2,head", OWN_MEMORY);
    try (Launch launch = network.launch(waiter)) {
      launch.awaitLine("ready");

      List<String> hosts = List.of("h1", "h1", "h2", Network.HEAD);
      for (int jvm = 0; jvm < hosts.size(); jvm++) {
        long pid = launch.jvmPid(jvm);
        String host = hosts.get(jvm);
        assertThat(Files.readString(Path.of("/proc/" + pid + "/maps")).contains("/dev/shm/"))
            .as("JVM %d maps shared memory", jvm)
            .isEqualTo(host.equals("h1"));
        assertThat(Sockets.listening(pid))
            .isNotEmpty()
            .allMatch(port -> port.getAddress().getHostAddress().equals(Network.address(host)));
      }
      launch.type("go");
      launch.assertExit(0);
      assertThat(launch.stdout()).contains("sum 6");
    }
  }

  @Test
  void argumentsAndFlagsArriveAsTyped() {
    String[] args = {
      "two words", "it's \"quoted\"", "$(touch owned)", "`id`;", "*", "", "a\\\\b\\'", "(id)"
    };
    Launch.Builder echo =
        Launch.run(Programs.Echo.class, "--hosts=root@h1", "-J-Dnote=$(touch owned) 'x'")
            .args(args);
    try (Launch launch = network.launch(echo)) {
      launch.assertExit(0);

      assertThat(launch.stdout()).isEqualTo("0 " + List.of(args) + "\n");
      assertThat(folder.resolve("owned")).doesNotExist();
    }
  }

  @ParameterizedTest
  @CsvSource({"down, cannot reach down over ssh", "bare, bare has no Java"})
  void aHostThatCannotTakePartFailsTheLaunchByName(String host, String message) {
    try (Launch launch = network.launch(Launch.run(Programs.Echo.class, "--hosts=h1," + host))) {
      launch.assertExit(1);

      assertThat(launch.stderr().lines()).singleElement().asString().contains(message);
      assertThat(launch.stdout()).isEmpty();
    }
  }

  @Test
  void aRankKilledOnAnotherHostIsReplacedThere() throws IOException {
    Path end = folder.resolve("end");
    Launch.Builder job = Launch.run(Programs.Survivor.class, "--hosts=h1,h2:2", OWN_MEMORY);
    try (Launch launch = network.launch(job.args("repair", end.toString()))) {
      launch.awaitLine("world \\[0, 1, 2]");
      launch.kill(launch.jvmPid(2));
      launch.awaitLine("world \\[0, 1, 2]");
      assertThat(Sockets.listening(launch.jvmPid(3)).get(0).getAddress().getHostAddress())
          .isEqualTo(Network.address("h2"));

      Files.createFile(end);
      launch.assertExit(0);
      assertThat(launch.stderr()).isEqualTo("muster: rank 2 on h2 was killed by signal 9\n");
    }
    network.assertNoSharedMemoryLeft();
  }

  @ParameterizedTest
  @CsvSource({"KILL, lost its host", "STOP, did not answer for 6 s"})
  void aHostWhoseAgentIsKilledOrPausedIsLostWithAllItsJvms(String signal, String cause)
      throws IOException {
    Path end = folder.resolve("end-" + signal);
    Launch.Builder job =
        Launch.run(
            Programs.Survivor.class,
            "--hosts=h1:2,h2",
            OWN_MEMORY,
            "--set=muster.silence-timeout=6s");
    try (Launch launch = network.launch(job.args("shrink", end.toString()))) {
      launch.awaitLine("world \\[0, 1, 2]");
      long survivor = launch.jvmPid(2);
      ProcessHandle agent = ProcessHandle.of(launch.jvmPid(0)).orElseThrow().parent().orElseThrow();
      assertThat(network.shell("h1", "ss -Htn state established sport 22").lines())
          .as("ssh connections")
          .hasSize(1);

      launch.signal(agent.pid(), signal);
      try {
        launch.awaitLine("world \\[2]");
        assertThat(launch.jvmPids()).containsExactly(survivor);
      } finally {
        agent.destroyForcibly();
      }

      Files.createFile(end);
      launch.assertExit(0);
      assertThat(launch.stderr().lines())
          .hasSize(2)
          .allMatch(line -> line.contains(" on h1 " + cause));
    }
    network.assertNoSharedMemoryLeft();
  }

  @Test
  void noJvmOnAnyHostOutlivesAKilledLauncher() {
    Launch.Builder waiter = Launch.run(Programs.Waiter.class, "--hosts=h1:2,h2", OWN_MEMORY);
    try (Launch launch = network.launch(waiter)) {
      launch.awaitLine("ready");

      // The process that was started is nsenter, and the launcher is its child.
      ProcessHandle.of(launch.pid()).orElseThrow().children().forEach(c -> launch.kill(c.pid()));

      launch.awaitExit();
      launch.assertNothingLeft();
    }
    network.assertNoSharedMemoryLeft();
  }

  static final class Surroundings {
    public static void main(String[] args) {
      Muster.run(
          rank -> {
            String line =
                new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))
                    .readLine();
            System.out.println(
                String.join(
                    " ",
                    line,
                    System.getenv("SHELL"),
                    System.getenv("TOKEN"),
                    System.getProperty("note"),
                    ManagementFactory.getGarbageCollectorMXBeans().get(0).getName()));
            System.out.println(
                ProcessHandle.allProcesses()
                    .anyMatch(each -> Launch.commandLine(each).contains("s3cret")));
            System.in.read();
          });
    }
  }

  @Test
  void aRankOnAnotherHostGetsItsVariablesThatHostsCollectorAndOnlyTheInputThatItReads() {
    String ssh =
        "--ssh=ssh -F '" + folder + "/ssh_config' -o SetEnv=JAVA_TOOL_OPTIONS=-XX:+UseParallelGC";
    Launch.Builder job =
        Launch.run(Surroundings.class, "--hosts=h1", ssh, "-x", "TOKEN", "-J-Dnote=a\\\\b'")
            .env("TOKEN", "s3cret $x")
            .under(List.of("sh", "-c", "\"$@\" && cat", "sh"));
    try (Launch launch = network.launch(job)) {
      launch.type("first");
      assertThat(launch.awaitLine("(.*) PS \\w+").group(1))
          .isEqualTo("first /usr/bin/fish s3cret $x a\\\\b'");
      assertThat(launch.awaitLine("true|false").group()).as("on a command line").isEqualTo("false");
      launch.type("second");
      launch.endInput();
      launch.assertExit(0);
      assertThat(launch.stdout()).doesNotContain("second");
    }
    Launch.Builder deaf =
        Launch.run(Programs.Echo.class, "--hosts=h1")
            .under(List.of("sh", "-c", "echo unread | { \"$@\" && cat; }", "sh"));
    try (Launch launch = network.launch(deaf)) {
      launch.assertExit(0);
      assertThat(launch.stdout()).isEqualTo("0 []\nunread\n");
    }
  }

  static final class Delegator {
    public static void main(String[] args) {
      Muster.run(rank -> new ProcessBuilder("wc", "-c").inheritIO().start().waitFor());
    }
  }

  @Test
  void aChildOfRankZeroOnAnotherHostCanReadAllTheInput() {
    Launch.Builder job =
        Launch.run(Delegator.class, "--hosts=h1")
            .under(List.of("sh", "-c", "head -c 1000000 /dev/zero | \"$@\"", "sh"));
    try (Launch launch = network.launch(job)) {
      launch.assertExit(0);
      assertThat(launch.stdout()).isEqualTo("1000000\n");
    }
  }

  /** Logs in to h3 by way of h2, as a launch does to each of 32 hosts. */
  static final class Logins {
    public static void main(String[] args) throws Exception {
      Ssh ssh =
          new Ssh(
              List.of("ssh", "-F", args[0], "-J", "h2"),
              new Host("h3", null, 1),
              Duration.ofSeconds(15));
      Callable<RemoteHost> login =
          () -> RemoteHost.prepare(ssh, null, List.of(), List.of(), Settings.defaults());
      ExecutorService pool = Executors.newCachedThreadPool();
      try {
        for (Future<RemoteHost> each : pool.invokeAll(Collections.nCopies(32, login))) {
          each.get().close();
        }
      } finally {
        pool.shutdown();
      }
    }
  }

  @Test
  void thirtyTwoLoginsAtOnceGetPastTheDefaultMaxStartupsOfAJumpHost() {
    try (Launch logins = network.launch(Launch.java(Logins.class).args(folder + "/ssh_config"))) {
      logins.assertExit(0);
    }

    assertThat(network.home("h2").resolve("sshd.log")).content().contains("MaxStartups");
  }
}
