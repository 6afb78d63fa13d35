package io.muster.actors.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.channels.SocketChannel;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SecurePortTest {
  private final Secret secret = Secret.random();
  private final AtomicInteger welcomed = new AtomicInteger();
  private SecurePort gate;
  private InetSocketAddress address;

  @BeforeEach
  void open() throws IOException {
    gate = SecurePort.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    address = new InetSocketAddress(InetAddress.getLoopbackAddress(), gate.port());
    gate.open(
        secret,
        "test",
        channel -> {
          try (channel) {
            channel.socket().getOutputStream().write(welcomed.incrementAndGet());
          }
        });
  }

  @AfterEach
  void close() {
    gate.close();
  }

  private void assertAMemberIsTheFirstLetIn() throws IOException {
    try (SocketChannel member = Handshake.dial(address, secret, "test")) {
      assertThat(member.socket().getInputStream().read()).isEqualTo(1);
    }
  }

  @Test
  void closingOnAnInterruptedThreadFreesThePortAndKeepsTheInterrupt() throws IOException {
    for (int round = 0; round < 100; round++) {
      // Once a member is in, the port's thread is most likely back in accept.
      Handshake.dial(address, secret, "test").close();
      Thread.currentThread().interrupt();

      gate.close();

      assertThat(Thread.interrupted()).isTrue();
      gate = SecurePort.bind(address);
      gate.open(secret, "test", SocketChannel::close);
    }
  }

  @Test
  void anotherSecretOrPurposeIsRefused() throws IOException {
    assertThatThrownBy(() -> Handshake.dial(address, Secret.random(), "test"))
        .isInstanceOf(Handshake.RefusedException.class);
    assertThatThrownBy(() -> Handshake.dial(address, secret, "other"))
        .isInstanceOf(Handshake.RefusedException.class);
    assertAMemberIsTheFirstLetIn();
  }

  @Test
  void randomBytesGetAChallengeAndNothingToGuessTheSecretFrom() throws IOException {
    Random random = new Random(11);
    for (int i = 0; i < 200; i++) {
      byte[] noise = new byte[random.nextInt(65)];
      random.nextBytes(noise);
      try (Socket stranger = new Socket(address.getAddress(), address.getPort())) {
        stranger.getOutputStream().write(noise);
        stranger.shutdownOutput();
        assertThat(stranger.getInputStream().readNBytes(32)).hasSize(32);
        assertThat(stranger.getInputStream().readAllBytes())
            .isEqualTo(new byte[noise.length == 64 ? 32 : 0]);
      }
    }
    assertAMemberIsTheFirstLetIn();
  }

  @Test
  void idleConnectionsGiveWayToAMember() throws IOException {
    List<Socket> idle = new ArrayList<>();
    try {
      for (int i = 0; i < 300; i++) {
        idle.add(new Socket(address.getAddress(), address.getPort()));
      }
      assertAMemberIsTheFirstLetIn();
      assertThat(idle.get(0).getInputStream().readAllBytes().length).isLessThanOrEqualTo(32);
    } finally {
      idle.forEach(SecurePort::closeQuietly);
    }
  }

  @Test
  void signingIsTheJdksHmacAndTheSecretNeverPrints() throws GeneralSecurityException {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(
        new SecretKeySpec(
            MessageDigest.getInstance("SHA-256").digest(secret.reveal().getBytes(UTF_8)),
            "HmacSHA256"));
    assertThat(secret.sign("use", new byte[] {'a'}, new byte[] {'b'}))
        .isEqualTo(mac.doFinal("use\0ab".getBytes(UTF_8)));
    assertThat(secret.toString()).doesNotContain(secret.reveal());
  }
}
