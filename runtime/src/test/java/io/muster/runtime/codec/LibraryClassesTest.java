package io.muster.runtime.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashBasedTable;
import com.google.common.collect.HashBiMap;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.ImmutableTable;
import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.Multimap;
import com.google.common.collect.Range;
import com.google.common.collect.TreeMultiset;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class LibraryClassesTest {
  private record Plain(int n) {}

  @Test
  void guavaCollectionsArriveEqualAndInOrder() {
    ImmutableListMultimap<String, Plain> pairs =
        ImmutableListMultimap.of("b", new Plain(1), "a", new Plain(2), "b", new Plain(3));
    for (Object value :
        List.of(
            pairs,
            ArrayListMultimap.create(pairs),
            LinkedHashMultimap.create(pairs),
            LinkedListMultimap.create(pairs),
            ImmutableList.of(new Plain(1), 2),
            ImmutableSet.of(3, 1, 2),
            ImmutableMap.of("z", 1, "a", new Plain(2)),
            ImmutableSortedSet.reverseOrder().add(1).add(2).build(),
            HashBiMap.create(Map.of(1, "a")),
            TreeMultiset.create(List.of(2, 1, 2)),
            HashBasedTable.create(ImmutableTable.of(1, 2, 3)),
            Range.closedOpen(1, 5))) {
      assertThat(Copies.of(value))
          .isEqualTo(value)
          .hasSameClassAs(value)
          .hasToString(value.toString());
    }
  }

  @Test
  void aMultimapSharesItsElementsWithTheRestOfTheValueAndCanBeChanged() {
    EnumSet<TimeUnit> units = EnumSet.of(TimeUnit.DAYS);
    HashMultimap<String, Object> map = HashMultimap.create();
    map.put("a", units);
    List<Object> copy = Copies.of(List.of(map, units));
    Multimap<?, ?> copied = (Multimap<?, ?>) copy.get(0);
    assertThat(Iterables.getOnlyElement(copied.values())).isSameAs(copy.get(1));
    assertThat(copied.removeAll("a")).hasSize(1);
    assertThat(copied.size()).isZero();
  }

  @Test
  void aLiveViewOfAMultimapIsRefusedUnlessItIsUnmodifiable() {
    Multimap<String, Integer> map = ArrayListMultimap.create();
    map.put("a", 1);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Copies.of(map.get("a")))
        .withMessageContaining("view");
    assertThat(Copies.of(Collections.unmodifiableSet(map.keySet()))).containsExactly("a");
  }

  @Test
  void aJacksonTreeArrivesEqualAndCanBeChanged() throws Exception {
    JsonNode tree =
        new ObjectMapper().readTree("{\"z\": [1, 2.5, null, \"x\"], \"a\": {\"b\": true}}");
    ObjectNode copy = (ObjectNode) Copies.of(tree);
    assertThat(copy).isEqualTo(tree).hasToString(tree.toString());
    assertThat(copy.put("c", 1).size()).isEqualTo(tree.size() + 1);
  }

  @Test
  void aBeanNeedsNoConstructorAndKeepsWhatItShares() {
    Samples.Bean copy = Copies.of(Samples.Bean.sample());
    assertThat(copy).isEqualTo(Samples.Bean.sample());
    assertThat(copy.getPartner().getScores()).isSameAs(copy.getScores());
  }
}
