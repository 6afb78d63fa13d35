package io.muster.runtime.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Multimap;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Records whose constructors do something. */
class RecordsTest {
  private static final class Cell {
    int content;
    Object owner;
    transient String note;

    Cell(int content) {
      this.content = content;
    }
  }

  private record Holder(Object held) {}

  private record Cents(BigDecimal value) {
    Cents {
      value = value.movePointRight(2);
    }
  }

  private record Radians(double[] values) {
    Radians {
      for (int i = 0; i < values.length; i++) {
        values[i] = Math.toRadians(values[i]);
      }
    }
  }

  private record Reversed(List<Integer> values) {
    Reversed {
      Collections.reverse(values);
    }
  }

  private record Counted(Map<String, Holder> cells) {
    Counted {
      cells.values().forEach(holder -> ((Cell) holder.held()).content++);
    }
  }

  private record Flipped(BitSet bits) {
    Flipped {
      bits.flip(0);
    }
  }

  private record Swapped(List<Integer> left, List<Integer> right) {
    Swapped(List<Integer> left, List<Integer> right) {
      this.left = right;
      this.right = left;
    }
  }

  private record Chosen(List<Integer> left, List<Integer> right) {
    Chosen(List<Integer> left, List<Integer> right) {
      this.left = left.size() > 1 ? right : left;
      this.right = left;
    }
  }

  private record Guarded(long id, double[] values, List<String> names, Map<String, Cell> cells) {
    Guarded {
      for (double value : values) {
        if (Double.isNaN(value) || names.isEmpty()) {
          throw new IllegalArgumentException("%d has %s".formatted(id, value));
        }
      }
      values = values.clone();
      names = List.copyOf(Objects.requireNonNull(names, "names"));
      cells = new HashMap<>(cells);
    }
  }

  private record Tidied(
      int[] sorted, Set<Cell> shallow, Set<Cell> deep, Multimap<Cell, Cell> kept, Cell cell) {
    Tidied {
      Arrays.sort(sorted);
      shallow = Set.copyOf(shallow);
      deep = deep.stream().map(each -> new Cell(each.content)).collect(Collectors.toSet());
    }
  }

  @Test
  void aConstructorThatWouldChangeAComponentAgainIsRefusedAtTheSender() {
    ObjectCodec codec = new ObjectCodec(List.of(), Copies.LOADER, 99);
    Radians radians = new Radians(new double[] {180});
    for (Object record :
        List.of(
            new Cents(new BigDecimal("1.25")),
            radians,
            new Reversed(new ArrayList<>(List.of(1, 2))),
            new Counted(Map.of("a", new Holder(new Cell(1)))),
            new Flipped(new BitSet()),
            new Swapped(List.of(1), List.of(2)),
            new Chosen(List.of(1, 2), List.of(3)))) {
      assertThatIllegalArgumentException()
          .as("%s", record)
          .isThrownBy(() -> codec.encode(new Holder(List.of(1, record)), Handles.NONE))
          .withMessageContaining(record.getClass().getName() + " cannot travel: its constructor")
          .withMessageEndingWith("[at Holder.held[1]]");
    }
    assertThat(radians.values()).containsExactly(Math.PI);
  }

  @Test
  void aConstructorThatChecksOrPlainlyCopiesNeedsNoTrial() {
    assertThat(Stream.of(Holder.class, Guarded.class)).allMatch(RecordConstructors::isHarmless);
    Guarded copy =
        Copies.of(new Guarded(1, new double[] {2}, List.of("a"), Map.of("b", new Cell(3))));
    assertThat(List.of(copy.values()[0], copy.names(), copy.cells().get("b").content))
        .containsExactly(2.0, List.of("a"), 3);
  }

  @Test
  void aConstructorThatChangesNothingTheSecondTimeTravelsEvenOnACycle() {
    Set<Cell> cells = new HashSet<>();
    Multimap<Cell, Cell> kept = HashMultimap.create();
    for (int i = 0; i < 20; i++) {
      cells.add(new Cell(i));
      kept.put(new Cell(i), new Cell(-i));
    }
    Cell cell = new Cell(1);
    cell.note = "stays behind";
    Tidied tidied = new Tidied(new int[] {2, 1}, cells, cells, kept, cell);
    assertThat(Copies.of(tidied).deep()).hasSize(20);
    assertThat(Copies.of(tidied).cell().note).isNull();
    cell.owner = tidied;
    assertThat(((Tidied) Copies.of(cell).owner).sorted()).containsExactly(1, 2);
  }
}
