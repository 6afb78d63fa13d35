package io.muster.test.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Op;
import io.muster.bootstrap.Muster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jobs on one host, in JVMs whose policy forbids TLS 1.3. */
class FailedDialTest {
  @TempDir Path folder;

  private Launch.Builder job(String link, String encrypt) throws IOException {
    Path policy = Files.writeString(folder.resolve("policy"), "jdk.tls.disabledAlgorithms=TLSv1.3");
    return Launch.run(
        Sum.class,
        "-n=2",
        "--link=" + link,
        "--set=muster.encrypt=" + encrypt,
        "-J-Djava.security.properties=" + policy);
  }

  @Test
  void theLauncherPrintsWhyALinkCannotBeOpened() throws IOException {
    try (Launch launch = job("tcp", "on").start()) {
      launch.awaitError("muster: JVM . on .* cannot connect to JVM . on .*cannot use TLS 1.3");
    }
  }

  @Test
  void thePekkoLinkFailsAtTheStart() throws IOException {
    assertThat(job("pekko", "auto").finish(1).stderr()).contains("cannot use TLS 1.3");
  }

  @Test
  void byDefaultAJobOnOneHostUsesNoTls() throws IOException {
    assertThat(job("tcp", "auto").finish(0).stdout().lines()).containsExactly("2", "2");
  }

  public static final class Sum {
    private Sum() {}

    public static void main(String[] args) {
      Muster.run(rank -> System.out.println(rank.world().allReduce(1, Op.SUM)));
    }
  }
}
