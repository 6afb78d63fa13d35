package io.muster.runtime.matching;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.runtime.TestGroup;
import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.PieceWriter;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.data.Span;
import io.muster.runtime.transport.Header;
import io.muster.runtime.transport.Kind;
import io.muster.runtime.transport.Sink;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The envelope of an object, whose array table may take several frames. */
class EnvelopeTest {
  private final TestGroup group = new TestGroup(2);
  private final Messaging sender = messagingOf(0);
  private final Messaging receiver = messagingOf(1);

  private Messaging messagingOf(int rank) {
    Messaging messaging =
        new Messaging(group.member(rank), Messaging.PROGRAM, (source, tag, stamp) -> true);
    group
        .member(rank)
        .mailbox()
        .deliverTo(
            (jvm, header, whole) -> {
              messaging.onHandshake(header);
              return Sink.DISCARD;
            },
            messaging.inbox());
    return messaging;
  }

  @Test
  void theReceiverMakesTheSendersArraysAndLaterMessagesStayBehind() {
    Random random = new Random(1);
    PieceWriter out = PieceWriter.lending();
    for (int i = 0; i < 200; i++) {
      out.write(i);
      out.writeArray(random.ints(1024 + i).toArray(), false);
    }
    List<Pieces> values = List.of(out.finish(), Pieces.allocate(70_000), Pieces.of(new byte[3]));
    assertThat(values.get(0).arrayTable()).hasSizeGreaterThan(3000);
    for (Pieces value : values) {
      sender.newSend().start(Span.ofObject(value), 0, value.length(), 1, 0, 0);
    }
    group.deliver();
    for (Pieces value : values) {
      Receive receive = receiver.newReceive();
      receive.startObjectToReadOnce(0, 0);
      group.deliver();
      assertThat(receive.object().arrayTable()).isEqualTo(value.arrayTable());
      assertThat(receive.object().toArray()).isEqualTo(value.toArray());
    }
    assertThat(sender.pendingSends()).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anEnvelopeIsDroppedIfItsSenderDiesOrAllEndsBeforeItsLastFrame(boolean dies) {
    Header header = new Header();
    header.kind = Kind.ENVELOPE;
    header.type = ElementType.OBJECT;
    header.count = 3400;
    Sink rest = receiver.inbox().open(0, header, false);
    if (dies) {
      group.member(1).mailbox().markFailed(0);
      receiver.onDeath(0);
    } else {
      receiver.onEnd(new IllegalStateException("closed"));
    }
    rest.complete();
    assertThat(receiver.unreceived()).isZero();
  }
}
