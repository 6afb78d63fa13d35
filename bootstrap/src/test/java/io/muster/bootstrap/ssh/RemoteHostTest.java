package io.muster.bootstrap.ssh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.bootstrap.cache.Cache;
import io.muster.bootstrap.hosts.Host;
import io.muster.runtime.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A script on this host stands in for ssh. */
class RemoteHostTest {
  private static final String DROPPED =
      "kex_exchange_identification: read: Connection reset by peer";

  @TempDir Path folder;

  /** Returns a login that fails so many times with these words, and then starts a shell. */
  private Login failing(int times, String words) {
    String script =
        """
        cd %s; echo >>attempts
        [ $(wc -l <attempts) -gt %s ] || { echo %s >&2; exit 255; }
        MUSTER_CACHE=$PWD SSH_CONNECTION='127.0.0.1 1 127.0.0.1 22' exec sh
        """
            .formatted(RemoteShell.quote(folder.toString()), times, RemoteShell.quote(words));
    return new Ssh(List.of("sh", "-c", script), new Host("node", null, 1), Duration.ofSeconds(1));
  }

  private long attempts() throws IOException {
    return Files.size(folder.resolve("attempts"));
  }

  @Test
  void aLoginThatABusySshdDropsIsTriedAgain() throws Exception {
    LoginAttempts.open(failing(3, DROPPED), Duration.ofMillis(2)).close();

    assertThat(attempts()).isEqualTo(4);
  }

  @Test
  void aHostThatDropsEveryLoginIsGivenUp() throws IOException {
    assertThatThrownBy(() -> LoginAttempts.open(failing(99, DROPPED), Duration.ofMillis(2)))
        .hasMessageContainingAll("cannot reach node", DROPPED, "MaxStartups");
    assertThat(attempts()).isEqualTo(LoginAttempts.ATTEMPTS);
  }

  @Test
  void aKeyThatTheJumpHostRefusesIsNotOfferedAgain() throws IOException {
    Login login = failing(99, "ann@jump: Permission denied (publickey).\n" + DROPPED);

    assertThatThrownBy(() -> LoginAttempts.open(login, Duration.ofMillis(2)))
        .hasMessageContaining("Permission denied");
    assertThat(attempts()).isEqualTo(1);
  }

  @Test
  void jarsArriveWholeUnderALocaleWithOtherDigits() throws Exception {
    Path classes = Files.createDirectory(folder.resolve("classes"));
    Files.writeString(classes.resolve("resource"), "text");
    List<ClassPathJar> jars = ClassPathJar.of(List.of(classes), new Cache(folder));
    Locale usual = Locale.getDefault(Locale.Category.FORMAT);
    Locale.setDefault(Locale.Category.FORMAT, Locale.forLanguageTag("fa-IR-u-nu-arabext"));
    try {
      RemoteHost host =
          RemoteHost.prepare(failing(0, ""), null, List.of(), jars, Settings.defaults());
      host.close();

      assertThat(Path.of(host.classPath(jars))).hasSameBinaryContentAs(jars.get(0).jar());
    } finally {
      Locale.setDefault(Locale.Category.FORMAT, usual);
    }
  }
}
