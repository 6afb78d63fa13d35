package io.muster.actors.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.Test;

class JobTlsTest {
  private final Secret secret = Secret.random();

  @Test
  void twoJvmsWithOneSecretTrustEachOthersKeys() throws SSLException {
    SSLEngine client = new JobTls(secret).createClientSSLEngine("localhost", 1);
    SSLEngine server = new JobTls(Secret.of(secret.reveal())).createServerSSLEngine("localhost", 1);
    shakeHands(client, server);
    assertThat(server.getSession().getProtocol()).isEqualTo("TLSv1.3");
    assertThat(server.getSession().getPeerCertificates())
        .isEqualTo(client.getSession().getLocalCertificates());
  }

  @Test
  void anotherSecretIsRefused() {
    SSLEngine client = new JobTls(Secret.random()).createClientSSLEngine("localhost", 1);
    SSLEngine server = new JobTls(secret).createServerSSLEngine("localhost", 1);
    assertThatThrownBy(() -> shakeHands(client, server)).hasMessageContaining("this job's secret");
  }

  private static void shakeHands(SSLEngine client, SSLEngine server) throws SSLException {
    ByteBuffer up = ByteBuffer.allocate(1 << 17);
    ByteBuffer down = ByteBuffer.allocate(1 << 17);
    client.beginHandshake();
    server.beginHandshake();
    for (int turn = 0; turn < 20; turn++) {
      step(client, down, up);
      step(server, up, down);
    }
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
