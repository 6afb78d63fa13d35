package io.muster.bootstrap.ssh;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.bootstrap.hosts.Host;
import java.io.BufferedReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A shell on this host stands in for the one that sshd would start. */
class RemoteShellTest {
  private static final Duration LIMIT = Duration.ofSeconds(30);

  private final RemoteShell shell =
      RemoteShell.open("node", "ssh", List.of("sh", "-c", "printf 'Welcome!'; exec sh"));

  @AfterEach
  void close() {
    shell.close();
  }

  @Test
  void aLoginShellIsGivenNothingButSh() {
    Ssh ssh = new Ssh(List.of("ssh"), new Host("node", "ann", 1), Duration.ofSeconds(1));

    assertThat(ssh.command()).endsWith("-l", "ann", "--", "node", "sh");
  }

  @Test
  void wordsReachTheRemoteCommandAsTheyAre() throws Exception {
    List<String> words = new ArrayList<>(List.of("", "$(echo no)", "`echo no`", "a b", "~", "x=y"));
    String alphabet = "a '\"\\$!*?;&|<>(){}#%\n\t";
    Random random = new Random(1);
    for (int i = 0; i < 300; i++) {
      StringBuilder word = new StringBuilder();
      random.ints(6, 0, alphabet.length()).forEach(at -> word.append(alphabet.charAt(at)));
      words.add(word.toString());
    }

    Process process = shell.handOver("printf %s/ " + RemoteShell.quoteAll(words));

    assertThat(new String(process.getInputStream().readAllBytes(), UTF_8))
        .isEqualTo(String.join("/", words) + "/");
  }

  @Test
  void aSignalComesBackAsAStatusAndTheShellSaysNothing() throws Exception {
    Process process = shell.handOver("sh -c 'echo own >&2; kill -9 $$'");

    assertThat(process.getErrorStream()).hasContent("own");
    assertThat(process.waitFor()).isEqualTo(137);
  }

  @Test
  void oneConnectionTakesScriptsTheirInputAndThenAProgramsInput(@TempDir Path folder)
      throws Exception {
    Path file = Files.writeString(folder.resolve("input"), "exit 9\n");

    assertThat(shell.run("head -c 7; exit 3", List.of(file), LIMIT))
        .isEqualTo(new RemoteShell.Reply(3, List.of("exit 9", "")));
    Process process = shell.handOver("cat");
    Files.copy(file, process.getOutputStream());
    process.getOutputStream().close();

    assertThat(process.getInputStream()).hasContent("exit 9");
  }

  @Test
  void aLoginThatFailsIsReportedInItsOwnWords() {
    RemoteShell refused =
        RemoteShell.open(
            "node", "ssh", List.of("sh", "-c", "echo Permission denied >&2; exit 255"));

    assertThatThrownBy(() -> refused.run("true", List.of(), LIMIT))
        .hasMessageMatching("cannot reach node over ssh.*: Permission denied");
  }

  @Test
  void theShellPassesEachStopSignalOnAndOutlivesItsProgram() throws Exception {
    String program =
        "for n in TERM USR1 USR2; do trap \"echo $n\" $n; done; echo ready;"
            + " until read line; do :; done; exit 7";
    Process process = shell.handOver("sh -c " + RemoteShell.quote(program));
    BufferedReader output = process.inputReader(UTF_8);
    assertThat(output.readLine()).isEqualTo("ready");

    for (String name : List.of("USR1", "TERM", "USR2")) {
      new ProcessBuilder("sh", "-c", "kill -s " + name + " " + process.pid()).start().waitFor();
      assertThat(output.readLine()).isEqualTo(name);
    }
    process.getOutputStream().write('\n');
    process.getOutputStream().flush();

    assertThat(process.waitFor()).isEqualTo(7);
  }
}
