package io.muster.runtime.matching;

import static io.muster.Communicator.ANY_SOURCE;
import static io.muster.Communicator.ANY_TAG;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MatcherTest {
  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6})
  void matchesWhatAScanOfTwoListsWould(long seed) {
    Random random = new Random(seed);
    int tags = 1 << (int) seed;
    Matcher matcher = new Matcher();
    List<Receive> receives = new ArrayList<>();
    List<UnexpectedMessage> arrivals = new ArrayList<>();
    for (int step = 0; step < 5000; step++) {
      // Each side leads for a while, and wildcards begin late, over messages that wait already.
      if (random.nextInt(10) < (step / 500 % 2 == 0 ? 7 : 3)) {
        UnexpectedMessage arrival = new UnexpectedMessage(null);
        arrival.source = random.nextInt(4);
        arrival.tag = random.nextInt(tags);
        Receive oldest =
            receives.stream()
                .filter(r -> r.matches(arrival.source, arrival.tag))
                .findFirst()
                .orElse(null);
        assertThat(matcher.takeReceive(arrival.source, arrival.tag)).isSameAs(oldest);
        if (!receives.remove(oldest)) {
          matcher.add(arrival);
          arrivals.add(arrival);
        }
      } else if (!receives.isEmpty() && random.nextInt(10) == 0) {
        assertThat(matcher.unpost(receives.remove(random.nextInt(receives.size())))).isTrue();
      } else {
        Receive receive = new Receive(null);
        receive.from = step > 300 && random.nextInt(4) == 0 ? ANY_SOURCE : random.nextInt(4);
        receive.tag = step > 400 && random.nextInt(4) == 0 ? ANY_TAG : random.nextInt(tags);
        UnexpectedMessage oldest =
            arrivals.stream()
                .filter(a -> receive.matches(a.source, a.tag))
                .findFirst()
                .orElse(null);
        KeyedQueues.Node<UnexpectedMessage> found = matcher.firstArrival(receive.from, receive.tag);
        assertThat(found == null ? null : found.item).isSameAs(oldest);
        if (arrivals.remove(oldest)) {
          matcher.remove(oldest);
        } else {
          matcher.post(receive);
          receives.add(receive);
        }
      }
    }
    assertThat(matcher.receives()).isEqualTo(receives);
    assertThat(matcher.arrivals()).isEqualTo(arrivals);
  }
}
