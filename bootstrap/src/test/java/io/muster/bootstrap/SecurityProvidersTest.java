package io.muster.bootstrap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.muster.Communicator;
import io.muster.JobFailedException;
import io.muster.Rank;
import io.muster.Slice;
import io.muster.actors.security.Secret;
import io.muster.actors.system.ActorSystems;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Provider;
import java.security.Security;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;
import org.bouncycastle.jcajce.provider.BouncyCastleFipsProvider;
import org.bouncycastle.jsse.provider.BouncyCastleJsseProvider;
import org.conscrypt.Conscrypt;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Encrypted jobs between this JVM, which has the JDK's defaults, and a child whose security is set
 * up otherwise. The child has the first and the last index, so it both dials and is dialled.
 */
@Tag("slow")
class SecurityProvidersTest {
  private static final int JVMS = 3;

  @TempDir Path folder;
  private final String port = "" + ActorSystems.freePort(InetAddress.getLoopbackAddress());
  private Process child;

  @AfterEach
  void stop() {
    if (child != null) {
      child.destroyForcibly();
    }
  }

  @Test
  void conscryptMayComeFirst() throws Exception {
    assumeTrue(Conscrypt.isAvailable(), "Conscrypt has no library for this processor");
    runBeside(Setup.CONSCRYPT, "tcp", "pekko");
  }

  @Test
  void bouncyCastleFipsMayComeFirst() throws Exception {
    runBeside(Setup.BC_FIPS, "tcp", "pekko");
  }

  @Test
  void bouncyCastleFipsMayBeTheOnlyTlsAndAllowOnlyApprovedAlgorithms() throws Exception {
    runBeside(Setup.BC_FIPS_ALONE, "tcp", "pekko");
  }

  /** By default the JDK changes a connection's keys only after 128 GiB. */
  @Test
  void aLinkGoesOnThroughChangesOfItsKeys() throws Exception {
    runBeside(Setup.SHORT_LIVED_KEYS, "tcp");
  }

  @Test
  void aJvmWithoutTlsSaysSoAtOnce() throws Exception {
    start(Setup.NO_TLS, "tcp");

    assertThat(child.waitFor()).isEqualTo(1);
    assertThat(printed()).contains("could not join", "cannot use TLS 1.3", "muster.encrypt=off");
  }

  private void runBeside(Setup setup, String... links) throws Exception {
    start(setup, links);
    try {
      for (String link : links) {
        member(port, link, 1).run(SecurityProvidersTest::exchange);
      }
    } catch (JobFailedException e) {
      throw new AssertionError("the child printed: " + printed(), e);
    }
    assertThat(child.waitFor()).as(this::printed).isZero();
  }

  private void start(Setup setup, String... links) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin/java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"));
    // Both providers unpack a native library there.
    command.add("-Djava.io.tmpdir=" + folder);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Child.class.getName()));
    command.addAll(List.of(setup.name(), port));
    command.addAll(List.of(links));
    child =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("printed").toFile())
            .start();
  }

  private String printed() {
    try {
      return Files.readString(folder.resolve("printed"));
    } catch (IOException e) {
      return e.toString();
    }
  }

  private static Muster.Builder member(String port, String link, int index) {
    return Muster.builder()
        .join("127.0.0.1:" + port, index, JVMS)
        .secret("a secret for the tests and nothing else")
        .set("muster.encrypt", "on")
        .set("muster.join-timeout", "30s")
        .set("muster.link", link);
  }

  /** Each rank sends the next more than a link has room for. */
  private static void exchange(Rank rank) {
    Communicator world = rank.world();
    int previous = (world.rank() + JVMS - 1) % JVMS;
    byte[] received = new byte[3 << 20];
    Slice sent = Slice.of(bytesOf(world.rank(), received.length));
    world.sendReceive(sent, (world.rank() + 1) % JVMS, Slice.of(received), previous, 0);
    assertThat(received).isEqualTo(bytesOf(previous, received.length));
  }

  private static byte[] bytesOf(int rank, int length) {
    byte[] bytes = new byte[length];
    new Random(rank).nextBytes(bytes);
    return bytes;
  }

  enum Setup {
    CONSCRYPT,
    BC_FIPS,
    BC_FIPS_ALONE,
    SHORT_LIVED_KEYS,
    NO_TLS;

    void apply() {
      switch (this) {
        case CONSCRYPT -> Security.insertProviderAt(Conscrypt.newProvider(), 1);
        case BC_FIPS -> Security.insertProviderAt(new BouncyCastleFipsProvider(), 1);
        case BC_FIPS_ALONE -> {
          System.setProperty("org.bouncycastle.fips.approved_only", "true");
          for (Provider provider : Security.getProviders()) {
            if (!provider.getName().equals("SUN")) {
              Security.removeProvider(provider.getName());
            }
          }
          BC_FIPS.apply();
          Security.insertProviderAt(new BouncyCastleJsseProvider("fips:BCFIPS"), 2);
        }
        case SHORT_LIVED_KEYS ->
            Security.setProperty("jdk.tls.keyLimits", "AES/GCM/NoPadding KeyUpdate 2^16");
        case NO_TLS -> Security.setProperty("jdk.tls.disabledAlgorithms", "TLSv1.3");
      }
    }
  }

  static final class Child {
    private Child() {}

    public static void main(String[] args) throws Exception {
      Setup.valueOf(args[0]).apply();
      for (String link : List.of(args).subList(2, args.length)) {
        CompletableFuture<Void> last =
            CompletableFuture.runAsync(
                () -> member(args[1], link, JVMS - 1).run(SecurityProvidersTest::exchange),
                ActorSystems.onOwnThread("last"));
        member(args[1], link, 0).run(SecurityProvidersTest::exchange);
        last.join();
      }
      assertStrangerIsRefused();
    }

    /** The cluster's port has no other guard, so each provider must insist on a certificate. */
    private static void assertStrangerIsRefused() throws Exception {
      X509TrustManager trusting =
          new X509TrustManager() {
            @Override
            public void checkClientTrusted(X509Certificate[] chain, String type) {}

            @Override
            public void checkServerTrusted(X509Certificate[] chain, String type) {}

            @Override
            public X509Certificate[] getAcceptedIssuers() {
              return new X509Certificate[0];
            }
          };
      SSLContext context = SSLContext.getInstance("TLSv1.3");
      context.init(new KeyManager[0], new TrustManager[] {trusting}, null);
      SSLEngine stranger = context.createSSLEngine();
      stranger.setUseClientMode(true);
      SSLEngine member = Secret.random().tls().engine(false);
      ByteBuffer up = ByteBuffer.allocate(1 << 17);
      ByteBuffer down = ByteBuffer.allocate(1 << 17);

      assertThatThrownBy(
              () -> {
                for (int turn = 0; turn < 20; turn++) {
                  step(stranger, down, up);
                  step(member, up, down);
                }
              })
          .hasMessageMatching("(?is).*cert.*");
    }

    private static void step(SSLEngine engine, ByteBuffer in, ByteBuffer out) throws SSLException {
      engine.wrap(ByteBuffer.allocate(0), out);
      engine.unwrap(in.flip(), ByteBuffer.allocate(1 << 15));
      in.compact();
      for (Runnable task; (task = engine.getDelegatedTask()) != null; ) {
        task.run();
      }
    }
  }
}
