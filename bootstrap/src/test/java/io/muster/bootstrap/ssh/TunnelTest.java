package io.muster.bootstrap.ssh;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.bootstrap.hosts.Host;
import java.io.OutputStream;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A shell on this host stands in for the one that srun would start. */
class TunnelTest {
  private static final String COMPLAINING_LOGIN = "sh; echo out of memory >&2";

  /** The shell's parent is the far end. The shell first reads a line, to wait for the test. */
  private static final String KILL_FAR_END = "sh -c 'read line; kill -9 $0' $PPID";

  private RemoteShell login;

  @AfterEach
  void close() {
    if (login != null) {
      login.close();
    }
  }

  private RemoteShell open(String loginScript, UnaryOperator<List<String>> arguments)
      throws InterruptedException {
    login = RemoteShell.open("node", "srun", List.of("sh", "-c", loginScript));
    return Tunnel.open(
        login,
        InetAddress.getLoopbackAddress(),
        given -> {
          List<String> words = new ArrayList<>();
          words.add(Path.of(System.getProperty("java.home"), "bin/java").toString());
          words.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"));
          words.addAll(List.of("-cp", System.getProperty("java.class.path")));
          words.add(TunnelMain.class.getName());
          words.addAll(arguments.apply(given));
          return RemoteShell.quoteAll(words);
        });
  }

  @Test
  void theStreamsAndTheStatusArriveWholeAndTheLoginCarriesNoneOfTheirBytes(@TempDir Path folder)
      throws Exception {
    Path seen = folder.resolve("seen");
    String recording = "tee -a %1$s | { sh; echo status $? >&2; } | tee -a %1$s";
    RemoteShell shell =
        open(recording.formatted(RemoteShell.quote(seen.toString())), UnaryOperator.identity());
    byte[] data = new byte[3 << 20];
    new Random(1).nextBytes(data);

    Process process = shell.handOver("sh -c 'cat; echo the-marker >&2; exit 7'");
    FutureTask<byte[]> echoed =
        new FutureTask<>(() -> process.getInputStream().readNBytes(data.length));
    new Thread(echoed).start();
    try (OutputStream input = process.getOutputStream()) {
      input.write(data);
    }

    assertThat(echoed.get()).isEqualTo(data);
    new Thread(new FutureTask<>(process.getInputStream()::readAllBytes)).start();
    String errors = "the-marker\nstatus 7\n";
    assertThat(process.getErrorStream().readNBytes(errors.length())).asString().isEqualTo(errors);
    assertThat(Files.readString(seen, ISO_8859_1))
        .contains(TunnelMain.KEY)
        .doesNotContain("the-marker")
        .hasSizeLessThan(data.length / 10);
  }

  @Test
  void theStreamsEndWithALoginWhoseHostSaysNothingMore() throws Exception {
    RemoteShell shell = open("exec sh", UnaryOperator.identity());
    Process process = shell.handOver("sleep 600");
    List<ProcessHandle> farEnd = process.descendants().toList();
    try {
      shell.close();

      assertThat(process.waitFor()).isEqualTo(137);
      assertThat(process.getInputStream()).isEmpty();
    } finally {
      farEnd.forEach(each -> each.descendants().forEach(ProcessHandle::destroyForcibly));
      farEnd.forEach(ProcessHandle::destroyForcibly);
    }
  }

  @Test
  void theLoginsLastWordsExplainAFarEndThatIsKilledDuringAScript(@TempDir Path folder)
      throws Exception {
    Path line = Files.writeString(folder.resolve("line"), "\n");
    RemoteShell shell = open(COMPLAINING_LOGIN, UnaryOperator.identity());

    assertThatThrownBy(() -> shell.run(KILL_FAR_END, List.of(line), Duration.ofSeconds(30)))
        .hasMessageContaining("out of memory");
  }

  @Test
  void theLoginsLastWordsFollowTheErrorsOfAFarEndThatIsKilled() throws Exception {
    RemoteShell shell = open(COMPLAINING_LOGIN, UnaryOperator.identity());

    Process process = shell.handOver(KILL_FAR_END);
    process.getOutputStream().write('\n');

    assertThat(process.getErrorStream()).hasContent("out of memory");
  }

  @Test
  void aFarEndThatCannotDialSaysWhy() {
    assertThatThrownBy(() -> open("exec sh", given -> List.of("nowhere", "1", given.get(2))))
        .hasMessageContainingAll("cannot reach node over srun", "'nowhere' is not an IP address");
  }

  @Test
  void aFarEndWithoutTlsDoesNotSuggestTurningEncryptionOff(@TempDir Path folder) throws Exception {
    Path policy = Files.writeString(folder.resolve("policy"), "jdk.tls.disabledAlgorithms=TLSv1.3");
    String script =
        "JAVA_TOOL_OPTIONS=%s exec sh"
            .formatted(RemoteShell.quote("-Djava.security.properties=" + policy));

    assertThatThrownBy(() -> open(script, UnaryOperator.identity()))
        .hasMessageContainingAll("cannot use TLS 1.3", "whatever muster.encrypt says")
        .hasMessageNotContaining("encrypt=off");
  }

  @Test
  void srunIsNotGivenTheExportedVariablesUnlessItNeedsThem() {
    Srun srun = new Srun(new Host("node", null, 1), 1, List.of("TOKEN=a=b", "PATH=/bin"));

    assertThat(srun.command())
        .startsWith("env", "--unset=SLURM_CPU_BIND", "--unset=TOKEN", "setsid", "srun");
  }
}
