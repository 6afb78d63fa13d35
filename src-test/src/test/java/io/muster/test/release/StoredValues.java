package io.muster.test.release;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoSerializable;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.io.Externalizable;
import java.io.IOException;
import java.io.ObjectInput;
import java.io.ObjectInputStream;
import java.io.ObjectOutput;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.Date;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.Vector;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;

/**
 * The states in the released checkpoints. Nothing here may change, not even a name: it stands for
 * users' programs, which stay as they are while Muster moves on.
 */
final class StoredValues {
  private StoredValues() {}

  enum Phase {
    SOLID,
    LIQUID,
    GAS {
      @Override
      public String toString() {
        return "gas";
      }
    }
  }

  record Point(int x, double y, String label, Phase phase, List<Object> more) {}

  static class Base {
    long inherited = -5;
  }

  /** Its values are set from outside, so that none can come from its constructor. */
  static final class Bean extends Base {
    boolean flag;
    byte tiny;
    short small;
    char letter;
    int count;
    long total;
    float ratio;
    double mass;
    Integer boxed;
    String name;
    Phase phase;
    double[] shared;
    Object anything;
    Bean next;
    transient int cache;

    final class Inner {
      int depth = count;

      Bean outer() {
        return Bean.this;
      }
    }
  }

  static final class Marker {
    static final Marker INSTANCE = new Marker();
  }

  static final class OwnForm implements Serializable {
    int plain;
    transient String extra;

    private void writeObject(ObjectOutputStream out) throws IOException {
      out.defaultWriteObject();
      out.writeLong(77);
      out.writeObject(extra);
      out.writeUTF("end");
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      long number = in.readLong();
      extra = (String) in.readObject();
      if (number != 77 || !in.readUTF().equals("end")) {
        throw new IOException("misread");
      }
    }
  }

  public static final class External implements Externalizable {
    double value;

    public External() {}

    @Override
    public void writeExternal(ObjectOutput out) throws IOException {
      out.writeDouble(value);
    }

    @Override
    public void readExternal(ObjectInput in) throws IOException {
      value = in.readDouble();
    }
  }

  static final class Replaced implements Serializable {
    int value;

    private Object writeReplace() {
      return new Proxy(value);
    }

    record Proxy(int value) implements Serializable {
      private Object readResolve() {
        Replaced replaced = new Replaced();
        replaced.value = value;
        return replaced;
      }
    }
  }

  static final class SelfWritten implements KryoSerializable {
    int value;

    @Override
    public void write(Kryo kryo, Output out) {
      out.writeVarInt(value, false);
    }

    @Override
    public void read(Kryo kryo, Input in) {
      value = in.readVarInt(false);
    }
  }

  record Celsius(double degrees) {}

  static final class CelsiusSerializer extends Serializer<Celsius> {
    @Override
    public void write(Kryo kryo, Output out, Celsius value) {
      out.writeDouble(value.degrees() * 2);
      kryo.writeObject(out, "unit");
    }

    @Override
    public Celsius read(Kryo kryo, Input in, Class<? extends Celsius> type) {
      Celsius value = new Celsius(in.readDouble() / 2);
      return kryo.readObject(in, String.class).equals("unit") ? value : null;
    }
  }

  interface Rule extends LongUnaryOperator, Serializable {}

  static long square(long value) {
    return value * value;
  }

  static Rule rule() {
    return StoredValues::square;
  }

  static Bean bean() {
    Bean bean = new Bean();
    bean.inherited = Long.MIN_VALUE;
    bean.flag = true;
    bean.tiny = -7;
    bean.small = -300;
    bean.letter = 'ж';
    bean.count = -123_456;
    bean.total = 1L << 50;
    bean.ratio = 0.1f;
    bean.mass = -1e300;
    bean.boxed = 1000;
    bean.name = "bean";
    bean.phase = Phase.GAS;
    bean.shared = new double[] {1, 2};
    bean.anything = bean.shared;
    bean.next = bean;
    return bean;
  }

  /** Values whose bytes depend on Muster and Kryo alone. */
  static Object[] own() {
    OwnForm form = new OwnForm();
    form.plain = 3;
    form.extra = "extra";
    External external = new External();
    external.value = 2.5;
    Replaced replaced = new Replaced();
    replaced.value = 9;
    SelfWritten written = new SelfWritten();
    written.value = -70_000;
    return new Object[] {
      null,
      true,
      (byte) -1,
      (short) 300,
      'é',
      -1,
      Integer.MAX_VALUE,
      Long.MIN_VALUE,
      1.5f,
      -0.0,
      "",
      "a",
      "ascii",
      "é水😀",
      "long ".repeat(40),
      new boolean[] {true, false},
      new byte[] {1, -2},
      new short[] {1, -2},
      new char[] {'a', '水'},
      new int[] {1, -2},
      new long[] {1, -2},
      new float[] {1, Float.NaN},
      new double[] {1, Double.NEGATIVE_INFINITY},
      IntStream.range(0, 300).toArray(),
      new int[][] {{1}, null, {}},
      new String[] {"a", null},
      Phase.LIQUID,
      Phase.GAS,
      new Point(1, 2, "p", Phase.SOLID, null),
      bean().new Inner(),
      bean(),
      Marker.INSTANCE,
      form,
      external,
      replaced,
      written,
      new Celsius(21.5),
      Point.class,
      int[].class
    };
  }

  /** Values whose bytes also depend on the JDK's serial forms. Each prints all that it holds. */
  @SuppressWarnings({
    "JdkObsolete",
    "JavaUtilDate",
    "UnnecessaryStringBuilder"
  }) // Users' states may hold them.
  static Object[] ofTheJdk() {
    List<Integer> numbers = List.of(40, 3, 17, 1000);
    Map<String, Integer> words = new TreeMap<>(Map.of("one", 1, "Two", 2, "three", 3));
    TreeMap<String, Integer> ignoringCase = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    ignoringCase.putAll(words);
    Map<Integer, String> roomy = new HashMap<>(64);
    numbers.forEach(number -> roomy.put(number, "n"));
    TreeSet<Integer> descending = new TreeSet<>(Comparator.reverseOrder());
    descending.addAll(numbers);
    return new Object[] {
      numbers,
      List.of(1),
      Arrays.asList(1, null),
      new ArrayList<>(numbers),
      new LinkedList<>(numbers),
      new ArrayDeque<>(numbers),
      new PriorityQueue<>(numbers),
      new CopyOnWriteArrayList<>(numbers),
      new Vector<>(numbers),
      new ArrayList<>(numbers).subList(1, 3),
      new HashSet<>(numbers),
      new LinkedHashSet<>(numbers),
      descending,
      Set.of(5),
      EnumSet.of(Phase.GAS, Phase.SOLID),
      roomy,
      new LinkedHashMap<>(words),
      ignoringCase,
      new ConcurrentHashMap<>(words),
      new ConcurrentSkipListMap<>(words),
      new Hashtable<>(words),
      new EnumMap<>(Map.of(Phase.LIQUID, 1)),
      Map.of("k", 1),
      Map.entry("k", 2),
      Collections.unmodifiableMap(ignoringCase),
      Collections.synchronizedList(new ArrayList<>(numbers)),
      Collections.emptyList(),
      Optional.of("x"),
      Optional.empty(),
      OptionalInt.of(3),
      OptionalLong.of(4),
      OptionalDouble.of(5),
      BigInteger.TEN.pow(30),
      new BigDecimal("1.50"),
      new UUID(1, -2),
      BitSet.valueOf(new long[] {5, 1}),
      new StringBuilder("built"),
      Instant.ofEpochSecond(1_700_000_000, 5),
      Duration.ofMillis(1500),
      LocalDate.of(2024, 2, 29),
      ZonedDateTime.of(2024, 1, 2, 3, 4, 5, 6, ZoneOffset.ofHours(2)),
      new Date(86_400_000),
      Locale.CANADA_FRENCH,
      URI.create("file:/a?b"),
      Path.of("a/b"),
      StandardCharsets.UTF_8,
      new AtomicLong(7),
      new AtomicReference<>("held"),
      TimeUnit.DAYS,
      new Point(1, 2, "p", Phase.GAS, List.of(Phase.SOLID, words))
    };
  }

  /** Values that are known by what they do. */
  record Active(Random random, Rule rule, Throwable failure) {
    static Active create() {
      Random random = new Random(42);
      random.nextGaussian();
      Throwable failure = new IllegalStateException("stored");
      failure.setStackTrace(
          new StackTraceElement[] {new StackTraceElement("Main", "main", "Main.java", 3)});
      return new Active(random, StoredValues.rule(), failure);
    }
  }
}
