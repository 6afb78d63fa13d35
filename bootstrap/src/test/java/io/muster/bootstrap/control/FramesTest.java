package io.muster.bootstrap.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.actors.spec.Contact;
import io.muster.runtime.status.RankReport;
import io.muster.runtime.status.TraceEvent;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class FramesTest {
  private static final List<Record> SAMPLES =
      List.of(
          new FromJvm.Left(),
          new FromJvm.Threw(3, true, false, "é\0\n".repeat(30)),
          new FromJvm.Spawn("request", List.of(1, -1), new byte[] {1, 2, 3}, List.of(4)),
          new FromJvm.Register(
              new Contact(1, 2, "host", "machine", 3, "f", "::1", 4, 5),
              new JobFingerprint(List.of(new JobFingerprint.Term("name", "value"))),
              true,
              "folder",
              Long.MAX_VALUE,
              -1),
          new FromJvm.Trace(List.of(new TraceEvent(TraceEvent.Kind.MARK, 1, 2, "name", 3, 4, 5))),
          new FromJvm.Reports(
              7, List.of(new RankReport(1, "a", "b", "c", 2, List.of(3), "d", "e", 4, 5, 6))));

  private static FromJvm decode(byte[] frame) throws IOException {
    return Frames.decode(new ByteArrayInputStream(frame), FromJvm.class);
  }

  @Test
  void everyKindOfComponentArrivesAsSent() throws IOException {
    for (Record sample : SAMPLES) {
      assertThat(decode(Frames.encode(sample))).usingRecursiveComparison().isEqualTo(sample);
    }
  }

  @Test
  void aForwardedMessageArrivesInsideItsEnvelope() throws IOException {
    ToAgent.Forward sent = new ToAgent.Forward(3, new ToJvm.Dead(1, "died"));

    assertThat(Frames.decode(new ByteArrayInputStream(Frames.encode(sent)), ToAgent.class))
        .isEqualTo(sent);
  }

  @Test
  void aMessageOfAnotherProtocolIsRefused() {
    assertThatThrownBy(() -> decode(Frames.encode(new ToJvm.Stop())))
        .isInstanceOf(ProtocolException.class);
  }

  @Test
  void aHugeDeclaredLengthIsRefusedUnread() {
    for (int length : new int[] {-1, Frames.MAX_BYTES + 1, Integer.MAX_VALUE}) {
      assertThatThrownBy(() -> decode(ByteBuffer.allocate(4).putInt(length).array()))
          .isInstanceOf(ProtocolException.class);
    }
  }

  @Test
  void aFrameThatIsCutShortIsAClosedConnection() throws IOException {
    byte[] frame = Frames.encode(SAMPLES.get(3));
    for (int length = 0; length < frame.length; length++) {
      byte[] cut = Arrays.copyOf(frame, length);
      assertThatThrownBy(() -> decode(cut)).isInstanceOf(EOFException.class);
    }
  }

  @Test
  void aDamagedFrameGivesAMessageOrAnIoErrorAndNothingElse() throws IOException {
    Random random = new Random(1);
    int refused = 0;
    for (int round = 0; round < 20_000; round++) {
      byte[] frame = Frames.encode(SAMPLES.get(random.nextInt(SAMPLES.size())));
      for (int flips = 1 + random.nextInt(3); flips > 0; flips--) {
        frame[random.nextInt(frame.length)] = (byte) random.nextInt();
      }
      try {
        assertThat(decode(frame)).isNotNull();
      } catch (IOException e) {
        refused++;
      }
    }
    assertThat(refused).isBetween(1, 19_999);
  }
}
