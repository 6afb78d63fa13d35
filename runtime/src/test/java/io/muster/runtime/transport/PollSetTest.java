package io.muster.runtime.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.runtime.data.FrameBuffer;
import io.muster.runtime.link.Link;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PollSetTest {
  private final Transport transport =
      new Transport(0, 256, (jvm, header, whole) -> null, jvm -> {});
  private final List<CountedLink> links = new ArrayList<>();
  private int visits;

  private final class CountedLink implements Link {
    int framesWaiting;

    @Override
    public boolean poll(Reader reader) {
      visits++;
      boolean moved = framesWaiting > 0;
      framesWaiting -= moved ? 1 : 0;
      return moved;
    }

    @Override
    public int maxFrameBytes() {
      return 256;
    }

    @Override
    public FrameBuffer outbound() {
      throw new AssertionError("nothing is sent");
    }

    @Override
    public int claim(int bytes) {
      return NO_ROOM;
    }

    @Override
    public void commit(int bytes) {}

    @Override
    public void flush() {}
  }

  /** All the links have been used, and only the first {@code busy} still are. */
  private void open(int count, int busy) {
    for (int jvm = 1; jvm <= count; jvm++) {
      CountedLink link = new CountedLink();
      link.framesWaiting = jvm <= busy ? Integer.MAX_VALUE : 1;
      links.add(link);
      transport.attach(jvm, link);
    }
    transport.poll();
    for (int i = 0; i < 2 * PollSet.POLLS_PER_PERIOD; i++) {
      transport.pollActive();
    }
    visits = 0;
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 64, 1000})
  void aPollBesideIdleLinksVisitsAtMostTwo(int count) {
    open(count, 1);
    for (int i = 0; i < 3 * PollSet.POLLS_PER_PERIOD; i++) {
      visits = 0;
      assertThat(transport.pollActive()).isTrue();
      assertThat(visits).isBetween(1, 2);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 8, 63})
  void aFrameOnAnIdleLinkWaitsForAboutTwoVisitsALink(int busy) {
    open(64, busy);
    CountedLink last = links.get(63);
    last.framesWaiting = 2;
    while (last.framesWaiting == 2) {
      assertThat(visits).isLessThan(2 * 64);
      transport.pollActive();
    }
    transport.pollActive();
    assertThat(last.framesWaiting).as("the next poll takes the next frame").isZero();
  }

  @Test
  void aFullPollVisitsEveryLink() {
    open(64, 1);
    transport.poll();
    assertThat(visits).isEqualTo(64);
  }

  @Test
  void anActiveLinkIsNotVisitedOnceItIsClosed() {
    open(1, 1);
    links.get(0).framesWaiting = 0;
    transport.closeLink(1);
    visits = 0;
    assertThat(transport.pollActive()).isFalse();
    assertThat(visits).isZero();
  }
}
