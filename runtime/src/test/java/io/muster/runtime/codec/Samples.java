package io.muster.runtime.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.net.URI;
import java.nio.file.Path;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Currency;
import java.util.Date;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.PriorityQueue;
import java.util.Properties;
import java.util.Set;
import java.util.Stack;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.Vector;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One value of every kind that travels without registration. */
@SuppressWarnings({
  "JdkObsolete",
  "JavaUtilDate",
  "UnnecessaryStringBuilder",
  "IdentityHashMapUsage"
})
final class Samples {
  static final List<Integer> TABLE = List.of(1, 2, 3);

  private Samples() {}

  enum Sign {
    PLUS,
    MINUS {
      @Override
      public String toString() {
        return "-";
      }
    }
  }

  interface Work extends Supplier<Object>, Serializable {}

  /** As Lombok's {@code @Data @Builder} would make it: no constructor without arguments. */
  static final class Bean {
    private final String name;
    private final List<Integer> scores;
    private Bean partner;

    private Bean(String name, List<Integer> scores) {
      this.name = Objects.requireNonNull(name);
      this.scores = scores;
    }

    static Bean sample() {
      Bean bean = new Bean("a", new ArrayList<>(List.of(1)));
      bean.partner = new Bean("b", bean.scores);
      return bean;
    }

    List<Integer> getScores() {
      return scores;
    }

    Bean getPartner() {
      return partner;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Bean bean
          && name.equals(bean.name)
          && scores.equals(bean.scores)
          && Objects.equals(partner, bean.partner);
    }

    @Override
    public int hashCode() {
      return Objects.hash(name, scores, partner);
    }
  }

  private record Point(int x, double y, String label, Object more) {}

  /** Values whose copies equal them and have their class. */
  static List<Object> exact() {
    record Local(long n) {}
    ZonedDateTime overlap = ZonedDateTime.parse("2021-10-31T02:30+01:00[Europe/Paris]");
    List<Integer> some = List.of(3, 1, 2);
    Map<String, Integer> pairs = Map.of("a", 1, "b", 2);
    Properties properties = new Properties();
    properties.setProperty("k", "v");
    return List.of(
        "",
        "a",
        "plain",
        "é\u0000\ud83d\ude00\ud800",
        "x".repeat(300),
        -1,
        Long.MIN_VALUE,
        -0.0,
        true,
        1.5f,
        (short) -2,
        (byte) -3,
        'é',
        new byte[] {1},
        new int[] {1, -1},
        new long[] {1},
        new double[] {1.5},
        new boolean[] {true},
        new float[] {2},
        new short[] {3},
        new char[] {'c'},
        new int[][] {{1}, null},
        new String[] {"a", null},
        new Local[] {new Local(1), new Local(2)},
        new Point(1, 2, null, new Local(3)),
        Sign.PLUS,
        Sign.MINUS,
        DayOfWeek.MONDAY,
        int.class,
        String[].class,
        Thread.class,
        BigInteger.TEN.pow(40).negate(),
        new BigDecimal("1.50"),
        MathContext.DECIMAL64,
        new UUID(1, 2),
        Optional.empty(),
        Optional.of("a"),
        OptionalInt.of(1),
        OptionalInt.empty(),
        OptionalLong.of(1),
        OptionalDouble.of(1),
        BitSet.valueOf(new long[] {5, 9}),
        URI.create("urn:a:b"),
        new File("a/b"),
        Path.of("a", "b"),
        Locale.CANADA_FRENCH,
        Locale.ROOT,
        Currency.getInstance("EUR"),
        UTF_8,
        new Date(5),
        Instant.MAX,
        Duration.ofNanos(-1),
        Period.of(1, -2, 3),
        LocalDate.MIN,
        LocalTime.NOON,
        LocalDateTime.MAX,
        overlap,
        overlap.withEarlierOffsetAtOverlap(),
        overlap.toOffsetDateTime(),
        OffsetTime.MAX,
        overlap.getZone(),
        ZoneOffset.UTC,
        Year.of(-5),
        YearMonth.of(12345, 6),
        MonthDay.of(2, 29),
        new AbstractMap.SimpleEntry<>(1, null),
        new ArrayList<>(some),
        new LinkedList<>(some),
        new Vector<>(some),
        Arrays.asList(1, null),
        new HashSet<>(some),
        new LinkedHashSet<>(some),
        new TreeSet<>(some),
        EnumSet.of(Sign.MINUS),
        EnumSet.noneOf(Sign.class),
        EnumSet.of(Character.UnicodeScript.LATIN),
        new CopyOnWriteArrayList<>(some),
        new CopyOnWriteArraySet<>(some),
        new ConcurrentSkipListSet<>(some),
        ConcurrentHashMap.newKeySet(),
        new HashMap<>(pairs),
        new LinkedHashMap<>(pairs),
        new TreeMap<>(pairs),
        new Hashtable<>(pairs),
        properties,
        new ConcurrentHashMap<>(pairs),
        new ConcurrentSkipListMap<>(pairs),
        new EnumMap<>(Map.of(Sign.MINUS, 1)),
        new EnumMap<>(Sign.class));
  }

  /** Values without an equals of their own, whose copies print the same and have their class. */
  static List<Object> printed() {
    List<Integer> some = List.of(3, 1, 2);
    LongAdder longs = new LongAdder();
    longs.add(4);
    DoubleAdder doubles = new DoubleAdder();
    doubles.add(4);
    return List.of(
        new StringBuilder("ab"),
        new StringBuffer("ab"),
        Pattern.compile("a+"),
        new AtomicInteger(-1),
        new AtomicLong(2),
        new AtomicBoolean(true),
        new AtomicReference<>("a"),
        longs,
        doubles,
        new ArrayDeque<>(some),
        new PriorityQueue<>(some),
        new ConcurrentLinkedQueue<>(some),
        new ConcurrentLinkedDeque<>(some),
        new LinkedTransferQueue<>(some),
        new LinkedBlockingQueue<>(some),
        new LinkedBlockingDeque<>(some),
        new ArrayBlockingQueue<>(5, false, some),
        new PriorityBlockingQueue<>(some),
        new IdentityHashMap<>(Map.of(Sign.PLUS, 2)),
        new Stack<>());
  }

  static List<Object> unmodifiable() {
    return List.of(
        List.of(),
        List.of(1),
        List.of(1, 2, 3).subList(1, 3),
        Set.of(1, 2, 3),
        Map.of(1, 2),
        Map.of(1, 2, 3, 4),
        Stream.of(1, null).toList(),
        Collections.emptyList(),
        Collections.emptySet(),
        Collections.emptyMap(),
        Collections.singleton(1),
        Collections.singletonList(null),
        Collections.singletonMap(1, 2),
        Collections.nCopies(3, "a"),
        Collections.unmodifiableList(new LinkedList<>(List.of(1))),
        Collections.unmodifiableSortedSet(new TreeSet<>(Set.of(1, 2))),
        Collections.unmodifiableSortedMap(new TreeMap<>(Map.of(1, 2))));
  }

  static List<Object> views() {
    TreeMap<Integer, Integer> map = new TreeMap<>(Map.of(1, 2, 3, 4));
    return List.of(
        new ArrayList<>(List.of(1, 2, 3)).subList(1, 2),
        map.keySet(),
        map.entrySet(),
        map.descendingMap(),
        map.headMap(2),
        new HashMap<>(map).keySet(),
        Map.entry(1, 2),
        Collections.synchronizedList(new ArrayList<>(List.of(1))),
        Collections.synchronizedMap(map),
        Collections.synchronizedSet(map.keySet()),
        Collections.synchronizedSortedMap(map),
        Collections.synchronizedSortedSet(map.navigableKeySet()));
  }

  static Work adding(int a, long b) {
    return () -> a + b;
  }
}
