package io.muster.bootstrap.rendezvous;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.actors.security.Handshake;
import io.muster.actors.security.Secret;
import io.muster.bootstrap.control.Line;
import io.muster.bootstrap.control.Meeting;
import io.muster.bootstrap.control.Terms;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class CoordinatorTest {
  private final Secret secret = Secret.random();
  private final Coordinator coordinator =
      Coordinator.open(new Endpoint("127.0.0.1", 0), secret, terms("1.0"), 2);

  @AfterEach
  void close() {
    coordinator.close();
  }

  private static Terms terms(String version) {
    return new Terms(List.of(new Terms.Term("Muster's version", version)));
  }

  private Line apply(int index, String version) throws IOException {
    Line line =
        Line.over(Handshake.dial(coordinator.fromWithin().resolve(), secret, Meeting.PURPOSE));
    line.send(new Meeting.Apply(index, terms(version)));
    return line;
  }

  private static Meeting answer(Line line) throws IOException {
    return line.receive(Meeting.class, Duration.ofSeconds(30));
  }

  @Test
  void anotherVersionIsRefusedWithBoth() throws IOException {
    try (Line line = apply(1, "2.0")) {
      assertThat(((Meeting.Refused) answer(line)).reason()).contains("version (2.0 and 1.0)");
    }
  }

  @Test
  void anIndexOutsideTheJobIsRefused() throws IOException {
    try (Line line = apply(2, "1.0")) {
      assertThat(((Meeting.Refused) answer(line)).reason()).contains("no index 2");
    }
  }

  @Test
  void aDeathWhileThePortsOpenFailsEveryone() throws IOException {
    try (Line zero = apply(0, "1.0")) {
      try (Line one = apply(1, "1.0")) {
        assertThat(answer(one)).isInstanceOf(Meeting.Accepted.class).isEqualTo(answer(zero));
      }
      assertThat(((Meeting.Refused) answer(zero)).reason()).contains("JVM 1 ended");
    }
  }

  @Test
  void anEndpointIsAHostAndAPort() {
    assertThat(Endpoint.parse("[::1]:80"))
        .isEqualTo(new Endpoint("::1", 80))
        .hasToString("[::1]:80");
    for (String wrong : List.of("", "host", "host:0", "host:65536", "::1:80", "http://host:80")) {
      assertThatThrownBy(() -> Endpoint.parse(wrong)).hasMessageContaining("host:port");
    }
  }
}
