package io.muster.bootstrap.rendezvous;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.actors.security.Handshake;
import io.muster.actors.security.Secret;
import io.muster.bootstrap.control.ControlConnection;
import io.muster.bootstrap.control.JobFingerprint;
import io.muster.bootstrap.control.RendezvousMessage;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RendezvousServerTest {
  private final Secret secret = Secret.random();
  private final RendezvousServer coordinator =
      RendezvousServer.open(new HostPort("127.0.0.1", 0), secret, terms("1.0"), 2);

  @AfterEach
  void close() {
    coordinator.close();
  }

  private static JobFingerprint terms(String version) {
    return new JobFingerprint(List.of(new JobFingerprint.Term("Muster's version", version)));
  }

  private ControlConnection apply(int index, String version) throws IOException {
    ControlConnection line =
        ControlConnection.over(
            Handshake.dial(coordinator.fromWithin().resolve(), secret, RendezvousMessage.PURPOSE));
    line.send(new RendezvousMessage.Apply(index, terms(version)));
    return line;
  }

  private static RendezvousMessage answer(ControlConnection line) throws IOException {
    return line.receive(RendezvousMessage.class, Duration.ofSeconds(30));
  }

  @Test
  void anotherVersionIsRefusedWithBoth() throws IOException {
    try (ControlConnection line = apply(1, "2.0")) {
      assertThat(((RendezvousMessage.Refused) answer(line)).reason())
          .contains("version (2.0 and 1.0)");
    }
  }

  @Test
  void anIndexOutsideTheJobIsRefused() throws IOException {
    try (ControlConnection line = apply(2, "1.0")) {
      assertThat(((RendezvousMessage.Refused) answer(line)).reason()).contains("no index 2");
    }
  }

  @Test
  void aDeathWhileThePortsOpenFailsEveryone() throws IOException {
    try (ControlConnection zero = apply(0, "1.0")) {
      try (ControlConnection one = apply(1, "1.0")) {
        assertThat(answer(one))
            .isInstanceOf(RendezvousMessage.Accepted.class)
            .isEqualTo(answer(zero));
      }
      assertThat(((RendezvousMessage.Refused) answer(zero)).reason()).contains("JVM 1 ended");
    }
  }

  @Test
  void anEndpointIsAHostAndAPort() {
    assertThat(HostPort.parse("[::1]:80"))
        .isEqualTo(new HostPort("::1", 80))
        .hasToString("[::1]:80");
    for (String wrong : List.of("", "host", "host:0", "host:65536", "::1:80", "http://host:80")) {
      assertThatThrownBy(() -> HostPort.parse(wrong)).hasMessageContaining("host:port");
    }
  }
}
