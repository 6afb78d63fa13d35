package io.muster.bootstrap.ssh;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.bootstrap.hosts.Host;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SshTest {
  private final Ssh ssh =
      new Ssh(List.of("ssh"), new Host("node", "ann", 1), Duration.ofSeconds(1));

  /** Does what sshd does with the command: hands it to a shell. */
  private Process login(List<String> remote) throws Exception {
    List<String> command = ssh.run(remote);
    assertThat(command).containsSequence("-l", "ann", "--", "node");
    return new ProcessBuilder("sh", "-c", command.get(command.size() - 1))
        .redirectErrorStream(true)
        .start();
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
    List<String> printf = new ArrayList<>(List.of("printf", "%s/"));
    printf.addAll(words);

    String printed = new String(login(printf).getInputStream().readAllBytes(), UTF_8);

    assertThat(printed).isEqualTo(String.join("/", words) + "/");
  }

  @Test
  void aSignalComesBackAsAStatusAndTheShellSaysNothing() throws Exception {
    Process process = login(List.of("sh", "-c", "echo own >&2; kill -9 $$"));

    assertThat(process.getInputStream()).hasContent("own");
    assertThat(process.waitFor()).isEqualTo(137);
  }
}
