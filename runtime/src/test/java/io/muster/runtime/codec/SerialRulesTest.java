package io.muster.runtime.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Externalizable;
import java.io.IOException;
import java.io.ObjectInput;
import java.io.ObjectInputStream;
import java.io.ObjectOutput;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamField;
import java.io.Serializable;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares the copies of serializable graphs with those that Java's own streams make. */
@SuppressWarnings({
  "UnusedVariable",
  "JdkObsolete",
  "IdentityHashMapUsage"
}) // Fields are read by reflection.
class SerialRulesTest {
  private static final int GRAPHS = 150;

  /** Each kind holds one other object, and one number that its form may treat in its own way. */
  private abstract static class Node implements Serializable {
    Object next;
    transient String made = "by a constructor";
  }

  private static final class Plain extends Node {
    int number;
    transient int cache = 7;
  }

  private static final class Listed extends Node {
    private static final ObjectStreamField[] serialPersistentFields = {
      new ObjectStreamField("kept", int.class), new ObjectStreamField("alone", int[].class, true)
    };
    transient int kept;
    int[] alone;
    String password = "swordfish";
  }

  private static final class Renamed extends Node {
    private static final ObjectStreamField[] serialPersistentFields = {
      new ObjectStreamField("old", long.class), new ObjectStreamField("unset", double.class)
    };
    long number;
    double unset = 1;

    private void writeObject(ObjectOutputStream out) throws IOException {
      out.putFields().put("old", number + 1);
      out.writeFields();
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      ObjectInputStream.GetField fields = in.readFields();
      number = fields.get("old", 0L);
      unset = fields.get("unset", 5.0) + (fields.defaulted("unset") ? 100 : 0);
    }
  }

  private static class Log {
    final List<Object> lines = new ArrayList<>(List.of("begun"));
    String secret;

    Log() {}
  }

  /** It saves what its superclass holds, which must not arrive a second time. */
  private static final class SavedLog extends Log implements Serializable {
    private void writeObject(ObjectOutputStream out) throws IOException {
      out.defaultWriteObject();
      out.writeObject(lines.get(1));
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      lines.add(in.readObject());
    }
  }

  private static final class Tagged extends Node {
    transient int[] twice;
    transient List<Object> read;

    private void writeObject(ObjectOutputStream out) throws IOException {
      out.defaultWriteObject();
      out.writeObject(twice);
      out.writeUnshared(twice);
      out.writeObject(twice);
      out.writeUTF("left unread");
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      read = List.of(in.readObject(), in.readUnshared(), in.readObject());
      in.registerValidation(() -> made = "valid", 1);
    }
  }

  public static final class External implements Externalizable {
    Object part;
    int made = 3;

    public External() {}

    @Override
    public void writeExternal(ObjectOutput out) throws IOException {
      out.writeObject(part);
    }

    @Override
    public void readExternal(ObjectInput in) throws IOException, ClassNotFoundException {
      part = in.readObject();
    }
  }

  private static final class Proxied implements Serializable {
    final int number;

    Proxied(int number) {
      this.number = number;
    }

    private Object writeReplace() {
      return number % 3 == 0 ? null : new Stand(number);
    }
  }

  private record Stand(int number) implements Serializable {
    private Object readResolve() {
      return number % 2 == 0 ? null : new Proxied(-number);
    }
  }

  private static final class Bag extends ArrayList<Object> {
    int limit = 5;
    transient int cache = 6;
  }

  private static final class Tagging extends Log implements Serializable {}

  private static final class Unwilling implements Serializable {
    private Object writeReplace() {
      throw new IllegalStateException("not here");
    }
  }

  private static final class Failing implements Serializable {
    private void writeObject(ObjectOutputStream out) {
      throw new IllegalStateException("not here");
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2})
  void aCopyIsTheOneThatJavaMakes(long seed) throws Exception {
    for (int round = 0; round < GRAPHS; round++) {
      Object graph = build(new Random(seed * 1000 + round));
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
        out.writeObject(graph);
      }
      Object java =
          new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
      assertThat(show(Copies.of(graph), new IdentityHashMap<>()))
          .as("seed %d", seed * 1000 + round)
          .isEqualTo(show(java, new IdentityHashMap<>()));
    }
  }

  @Test
  void aClassThatIsMerelyMarkedKeepsWhatJavaWouldDropFromItsSuperclass() {
    Tagging value = new Tagging();
    value.lines.add("more");
    assertThat(Copies.of(value).lines).containsExactly("begun", "more");
  }

  @Test
  void whatASerialMethodThrowsComesWithThePath() {
    for (Object part : List.of(new Unwilling(), new Failing())) {
      Plain holder = new Plain();
      holder.next = part;
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Copies.of(holder))
          .withMessageContaining("not here")
          .withMessageEndingWith("[at Plain.next]");
    }
  }

  private static Object build(Random random) {
    List<Object> all = new ArrayList<>(List.of(new int[] {1}));
    Supplier<Object> part = () -> all.get(random.nextInt(all.size()));
    for (int count = 0; count < 15; count++) {
      all.add(node(random.nextInt(10), random.nextInt(1000), part, (int[]) all.get(0)));
    }
    // These may point forwards too, and so close cycles.
    for (Object each : all) {
      if (each instanceof Node node) {
        node.next = part.get();
      }
    }
    return all;
  }

  private static Object node(int kind, int number, Supplier<Object> part, int[] shared) {
    switch (kind) {
      case 0 -> {
        Plain plain = new Plain();
        plain.number = number;
        return plain;
      }
      case 1 -> {
        Listed listed = new Listed();
        listed.kept = number;
        listed.alone = shared;
        return listed;
      }
      case 2 -> {
        Renamed renamed = new Renamed();
        renamed.number = number;
        return renamed;
      }
      case 3 -> {
        SavedLog log = new SavedLog();
        log.secret = "secret";
        log.lines.add(part.get());
        return log;
      }
      case 4 -> {
        Tagged tagged = new Tagged();
        tagged.twice = shared;
        return tagged;
      }
      case 5 -> {
        External external = new External();
        external.part = part.get();
        external.made = number;
        return external;
      }
      case 6 -> {
        Bag bag = new Bag();
        bag.add(part.get());
        bag.limit = number;
        return bag;
      }
      case 7 -> {
        return new Proxied(number);
      }
      case 8 -> {
        return new LinkedList<>(List.of(part.get(), part.get()));
      }
      default -> {
        return new TreeMap<>(Map.of(number, part.get()));
      }
    }
  }

  /** Shows every field, transient or not, and numbers the objects so that sharing shows too. */
  private static String show(Object value, Map<Object, Integer> seen) {
    if (value == null || value instanceof Number || value instanceof String) {
      return String.valueOf(value);
    } else if (seen.putIfAbsent(value, seen.size()) != null) {
      return "#" + seen.get(value);
    }
    List<Object> parts = new ArrayList<>();
    if (value instanceof Collection<?> all) {
      parts.addAll(all);
    } else if (value instanceof Map<?, ?> map) {
      parts.addAll(map.keySet());
      parts.addAll(map.values());
    }
    for (Field field : FieldLayout.fieldsOf(value.getClass())) {
      parts.add(new RawField(field).get(value));
    }
    return value.getClass().getSimpleName() + parts.stream().map(part -> show(part, seen)).toList();
  }
}
