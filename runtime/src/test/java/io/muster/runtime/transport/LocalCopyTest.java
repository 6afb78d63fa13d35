package io.muster.runtime.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.RevokedException;
import io.muster.Slice;
import io.muster.runtime.TestGroup;
import io.muster.runtime.data.Opaque;
import io.muster.runtime.matching.Messaging;
import io.muster.runtime.matching.Receive;
import io.muster.runtime.matching.Send;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Large messages between the ranks of one JVM, with the test as the driver. */
class LocalCopyTest {
  private static final int PIECE = LocalCopy.PIECE_BYTES / Long.BYTES;
  private static final int LENGTH = 2 * PIECE + 5;

  private final TestGroup group = new TestGroup(4);
  private final LocalCopies copies = group.transport().copies();
  private final List<Messaging> members = IntStream.range(0, 4).mapToObj(this::connect).toList();
  private final long[] data = LongStream.rangeClosed(1, LENGTH).toArray();
  private final long[] into = new long[LENGTH];

  private Messaging connect(int rank) {
    Messaging messaging =
        new Messaging(group.member(rank), Messaging.PROGRAM, (source, tag, stamp) -> true);
    Inbox handshakes =
        (jvm, header, whole) -> {
          messaging.onHandshake(header);
          return Sink.DISCARD;
        };
    group.member(rank).mailbox().deliverTo(handshakes, messaging.inbox());
    return messaging;
  }

  private record Pair(Send send, Receive receive) {}

  /** Returns once the two have matched, before anything is copied. */
  private Pair match(int from, int to, long[] target) {
    Pair pair = new Pair(members.get(from).newSend(), members.get(to).newReceive());
    pair.receive().start(Opaque.contentOf(Slice.of(target)), 0, LENGTH, from, 0);
    pair.send().start(Opaque.contentOf(Slice.of(data)), 0, LENGTH, to, 0, 0);
    for (boolean moved = true; moved; ) {
      moved = group.transport().poll();
    }
    return pair;
  }

  @Test
  void theDataGoesFromArrayToArrayWithNoPollOfTheRing() {
    Pair pair = match(0, 1, into);
    assertThat(into[0]).isZero();

    for (int piece = 0; piece < 3; piece++) {
      assertThat(pair.send().isSettled() || pair.receive().isSettled()).isFalse();
      assertThat(unfinished()).isOne();
      assertThat(copies.copyPiece()).isTrue();
    }

    assertThat(into).isEqualTo(data);
    assertThat(pair.send().isSettled() && pair.receive().isSettled()).isTrue();
    assertThat(unfinished()).isZero();
    assertThat(group.transport().hasLocalMail()).isFalse();
    assertThat(group.transport().received()).isEqualTo(group.transport().sent());
  }

  @Test
  void oneThreadsCopyHoldsUpNoOtherPair() {
    Pair slow = match(0, 1, into);
    LocalCopy taken = copies.take();
    long[] other = new long[LENGTH];
    Pair quick = match(2, 3, other);

    group.deliver();
    assertThat(quick.receive().isSettled()).isTrue();
    assertThat(other).isEqualTo(data);
    assertThat(slow.receive().isSettled()).isFalse();

    copies.giveBack(taken);
    group.deliver();
    assertThat(into).isEqualTo(data);
  }

  @Test
  void aReceiveThatHasFailedIsNotWrittenToAndItsSendEnds() {
    Pair pair = match(0, 1, into);
    copies.copyPiece();
    LocalCopy taken = copies.take();

    members.get(1).onEnd(new RevokedException("revoked"));
    taken.copyPiece();
    copies.giveBack(taken);

    assertThat(into[PIECE - 1]).isEqualTo(PIECE);
    assertThat(into[PIECE]).isZero();
    assertThat(pair.send().isSettled() && !pair.send().hasFailed()).isTrue();
  }

  @Test
  void aSendThatHasFailedIsNotReadAndItsReceiveDoesNotSucceed() {
    Pair pair = match(0, 1, into);
    copies.copyPiece();
    LocalCopy taken = copies.take();

    members.get(0).onEnd(new RevokedException("revoked"));
    taken.copyPiece();
    copies.giveBack(taken);

    assertThat(into[PIECE]).isZero();
    assertThat(pair.receive().isSettled()).isFalse();
    assertThat(unfinished()).isZero();
  }

  private int unfinished() {
    List<Header> headers = new ArrayList<>();
    group.transport().forEachUnfinished(0, headers::add);
    return headers.size();
  }
}
