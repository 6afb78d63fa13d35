package io.muster.test.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Added;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectStreamField;
import java.io.Serializable;
import java.text.SimpleDateFormat;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SimpleTimeZone;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.random.RandomGenerator;
import java.util.random.RandomGeneratorFactory;

/** The kinds of state that version 2 added. As in {@link StoredValues}, nothing here may change. */
@SuppressWarnings("JavaUtilDate") // Users' states may hold one.
final class StoredSinceVersion2 {
  private StoredSinceVersion2() {}

  record Grown(@Added int first, String name, @Added int[] last) {}

  static final class GrownBean {
    int count;
    @Added String note;
    @Added Object part;
  }

  static final class GrownForm implements Serializable {
    @Added long[] marks;
    transient boolean read;

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      read = true;
    }
  }

  @SuppressWarnings("UnusedVariable") // Serialization reads the list.
  static final class Listed implements Serializable {
    private static final ObjectStreamField[] serialPersistentFields = {
      new ObjectStreamField("kept", int.class)
    };
    transient int kept;
    String left = "behind";
  }

  static final class Season {
    static final Season WARM = new Season("warm");
    final String name;

    Season(String name) {
      this.name = name;
    }
  }

  /** Values whose bytes depend on Muster and Kryo alone. */
  record Own(
      Grown grown, GrownBean bean, GrownForm form, Listed listed, Season season, int[] shared) {
    static Own create() {
      Grown grown = new Grown(1, "grown", new int[] {2});
      GrownBean bean = new GrownBean();
      bean.count = 3;
      bean.note = "note";
      bean.part = new Season("cold");
      GrownForm form = new GrownForm();
      form.marks = new long[] {4};
      Listed listed = new Listed();
      listed.kept = 5;
      return new Own(grown, bean, form, listed, Season.WARM, grown.last());
    }

    void verify() {
      Own expected = create();
      expected.form.read = true;
      expected.listed.left = null;
      assertThat(this).usingRecursiveComparison().withStrictTypeChecking().isEqualTo(expected);
      assertThat(season).isSameAs(Season.WARM);
      assertThat(shared).isSameAs(grown.last());
    }
  }

  /** Values whose bytes also depend on the JDK. */
  record OfTheJdk(
      List<Object> views,
      Map<Integer, Integer> merged,
      TreeMap<Integer, Integer> sorted,
      List<Integer> list,
      Set<TimeUnit> units,
      String orderOfUnits,
      List<RandomGenerator> generators,
      SimpleDateFormat dates) {
    static OfTheJdk create() {
      Map<Integer, Integer> merged = new HashMap<>();
      for (int i = 0; i < 13; i++) {
        merged.merge(5 * i, 1, Integer::sum);
      }
      TreeMap<Integer, Integer> sorted = new TreeMap<>(merged);
      List<Integer> list = new ArrayList<>(List.of(1, 2, 3));
      Set<TimeUnit> units = new HashSet<>(List.of(TimeUnit.values()));
      SimpleDateFormat dates = new SimpleDateFormat("yyyy-MM-dd HH", Locale.ROOT);
      dates.setTimeZone(new SimpleTimeZone(3_600_000, "one"));
      return new OfTheJdk(
          List.of(
              merged.keySet(),
              merged.values(),
              merged.entrySet(),
              sorted.headMap(12),
              list.subList(1, 3)),
          merged,
          sorted,
          list,
          units,
          units.toString(),
          List.of(
              new SplittableRandom(1),
              RandomGeneratorFactory.of("L64X1024MixRandom").create(2),
              RandomGeneratorFactory.of("L32X64MixRandom").create(3)),
          dates);
    }

    void verify() {
      OfTheJdk expected = create();
      assertThat(merged).hasToString(expected.merged.toString());
      for (OfTheJdk each : List.of(this, expected)) {
        each.merged.put(1, 1);
        each.sorted.put(1, 1);
        each.list.set(1, 9);
      }
      assertThat(views).hasToString(expected.views.toString());
      assertThat(units).hasToString(orderOfUnits);
      assertThat(dates.format(new Date(0))).isEqualTo("1970-01-01 01");
      assertThat(generators)
          .map(RandomGenerator::nextInt)
          .containsExactly(246745853, 1779550754, 1919819080);
    }
  }
}
