package io.muster.runtime.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.runtime.transport.MessageCounts.Traffic;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class MessageCountsTest {
  @Test
  void itHoldsOneEntryForEachPeerHoweverHighTheIndexes() {
    Header header = new Header();
    header.kind = Kind.EAGER;
    Random random = new Random(1);
    int[] jvms = random.ints(50, 0, 1 << 20).map(n -> n % 3 == 0 ? n << 10 : n % 40).toArray();
    MessageCounts[] halves = {new MessageCounts(), new MessageCounts()};
    Map<Integer, Traffic> expected = new TreeMap<>();
    assertThat(halves[0].isZero()).isTrue();
    for (int i = 0; i < 1000; i++) {
      int jvm = jvms[random.nextInt(jvms.length)];
      int sent = random.nextInt(2);
      if (sent == 1) {
        halves[i % 2].countSent(jvm, header);
      } else {
        halves[i % 2].countReceived(jvm, header);
      }
      Traffic before = expected.getOrDefault(jvm, new Traffic(jvm, 0, 0));
      expected.put(jvm, new Traffic(jvm, before.sent() + sent, before.received() + 1 - sent));
    }
    halves[0].add(halves[1]);

    assertThat(halves[0].traffic()).containsExactlyElementsOf(expected.values());
    assertThat(new MessageCounts().traffic()).isEmpty();
  }
}
