package io.muster.test.deploys;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * A random program that can be edited. Its method {@code make(id, a, b)} returns one <i>piece</i>
 * for each id: a lambda, an instance of an anonymous or local class, or plain data.
 */
final class Draft {
  /** In each, {@code #} stands for a number that tells its code from that of others. */
  private static final List<String> CODE =
      List.of(
          "return (Rule) () -> #;",
          "return (Rule) () -> a * # - b;",
          "return (Rule) () -> { LongSupplier inner = () -> b - a * #; return inner.getAsLong(); };",
          "return (Rule) () -> new Object() { long of() { return a + #; } }.of();",
          "return (Rule) () -> { switch (Color.values()[(int) a]) { case C1: return #; case C0:"
              + " return -#; default: return 0; } };",
          "return (Rule) () -> switch (java.time.Month.of((int) b)) { case JULY -> #; case MAY ->"
              + " -#; case MARCH -> 1; default -> 0; };",
          "return (Rule) () -> switch (java.time.Month.of((int) b)) { case APRIL -> 2; case MAY ->"
              + " -#; case JULY -> #; default -> 0; };",
          "return new Rule() { public Object get() { return a - b * #; } };",
          "return new Supplier<Object>() { public Object get() { return #; } };",
          "return new Object() { Rule rule() { return () -> b + #; } }.rule();",
          "return new Object() { long own = #; Rule rule() { return () -> own + a; } }.rule();",
          "return new Object() { long own() { return #; } Rule rule() { return this::own; } }.rule();",
          "class Local implements Rule { public Object get() { return b * #; } } return new Local();",
          "record Pair(long x) { long y() { return x + #; } } Pair[] pairs = {new Pair(a)};"
              + " return (Rule) () -> pairs[0].y();");

  /** In each, {@code #} stands for an enum's constant. */
  private static final List<String> CONSTANTS =
      List.of(
          "return Color.#;",
          "return EnumSet.of(Color.C0, Color.#);",
          "return new EnumMap<>(Map.of(Color.#, a));");

  private static final String BEAN = "return new Bean(a);";

  /** These gain {@code @Added} fields: a class, a class with a serial form, and a record. */
  private static final List<String> GROWING =
      List.of("return new Plain(a);", "return new Form(a);", "return Row.of(a);");

  /** The type and the value of an added field. {@code #} stands for a number that is new. */
  private static final List<List<String>> ADDED =
      List.of(
          List.of("long", "#"),
          List.of("String", "\"#\""),
          List.of("long[]", "new long[] {#}"),
          List.of("Rule", "(Rule) () -> # + 1"),
          List.of("Object", "new Object() { long own = #; }"),
          List.of("Color", "Color.values()[Color.values().length - 1]"));

  /** To add a kind of edit, add it here, and say in {@link #canRead} what it does. */
  private static final List<Consumer<Draft>> EDITS =
      List.of(
          Draft::addCode,
          Draft::addTwin,
          Draft::removeCode,
          Draft::changeCode,
          Draft::reorder,
          Draft::appendConstant,
          Draft::addPlainField,
          Draft::addMarkedField);

  /** {@code filling} takes the place of {@code #}. */
  record Piece(int id, String template, String filling) {
    String code() {
      return template.replace("#", filling);
    }

    boolean isCode() {
      return CODE.contains(template);
    }
  }

  private final Random random;
  private final List<Piece> pieces = new ArrayList<>();
  private final List<String> plainFields = new ArrayList<>();
  private final List<List<String>> addedFields = new ArrayList<>();
  private int constants = 2;
  private int nextId;

  /** Starts with one piece of every kind. */
  Draft(long seed) {
    random = new Random(seed);
    CODE.forEach(template -> add(template, newNumber()));
    CONSTANTS.forEach(template -> add(template, "C1"));
    add(BEAN, "");
    GROWING.forEach(template -> add(template, ""));
  }

  /** Makes each kind of edit up to three times, after it has added one field in any case. */
  void edit() {
    addMarkedField();
    for (Consumer<Draft> edit : EDITS) {
      for (int times = random.nextInt(4); times > 0; times--) {
        edit.accept(this);
      }
    }
  }

  List<Piece> pieces() {
    return List.copyOf(pieces);
  }

  /** Returns whether this build must accept a piece that another build wrote. */
  boolean canRead(Piece piece, Draft writer) {
    if (piece.isCode()) {
      return pieces.stream().anyMatch(own -> own.code().equals(piece.code()));
    } else if (piece.template().equals(BEAN)) {
      return plainFields.equals(writer.plainFields);
    } else if (GROWING.contains(piece.template())) {
      return true;
    }
    return Integer.parseInt(piece.filling().substring(1)) < constants;
  }

  /**
   * Returns whether a local class of the piece has an equal one here, which a reader may refuse.
   */
  boolean hasLocalTwin(Piece piece) {
    return !piece.code().startsWith("return")
        && pieces.stream().filter(own -> own.code().equals(piece.code())).count() > 1;
  }

  /** Returns the line of {@code App.java} that holds the piece. */
  int lineOf(Piece piece) {
    return 3 + pieces.indexOf(piece);
  }

  String members() {
    List<String> colors = new ArrayList<>();
    for (int i = 0; i < constants; i++) {
      colors.add(
          "C" + i + (i % 2 == 0 ? "" : " { public String toString() { return \"c" + i + "\"; } }"));
    }
    return """
        static Object make(int id, long a, long b) {
        %s
        throw new AssertionError(id);
        }
        enum Color { %s }
        static class Bean implements Supplier<Object> {
          long first; %s
          Bean(long first) { this.first = first; }
          public Object get() { return first; }
        }
        %s
        """
        .formatted(
            pieces.stream()
                .map(piece -> "if (id == " + piece.id() + ") { " + piece.code() + " }")
                .collect(Collectors.joining("\n")),
            String.join(", ", colors),
            String.join(" ", plainFields),
            growingClasses());
  }

  /** Each gives the fields that both builds have, which lie before and after the added ones. */
  private String growingClasses() {
    StringBuilder fields = new StringBuilder();
    StringBuilder components = new StringBuilder();
    StringBuilder values = new StringBuilder();
    for (int i = 0; i < addedFields.size(); i++) {
      String declaration = "@io.muster.Added " + addedFields.get(i).get(0) + " more" + i;
      String value = addedFields.get(i).get(1);
      fields.append(declaration + " = " + value + "; ");
      components.append(declaration + ", ");
      values.append(value + ", ");
    }
    return """
        static class Plain implements Supplier<Object> {
          long first; %1$s Color rest = Color.C1;
          Plain(long first) { this.first = first; }
          public Object get() { return first + " " + rest; }
        }
        static class Form implements Rule {
          long first; %1$s transient Object rest;
          Form(long first) { this.first = first; rest = Color.C0; }
          private void writeObject(ObjectOutputStream out) throws IOException { out.defaultWriteObject(); out.writeObject(rest); }
          private void readObject(ObjectInputStream in) throws Exception { in.defaultReadObject(); rest = in.readObject(); }
          public Object get() { return first + " " + rest; }
        }
        record Row(long first, %2$s Color rest) implements Supplier<Object> {
          static Row of(long first) { return new Row(first, %3$s Color.C0); }
          public Object get() { return first + " " + rest; }
        }
        """
        .formatted(fields, components, values);
  }

  private void addCode() {
    add(CODE.get(random.nextInt(CODE.size())), newNumber());
  }

  private void addTwin() {
    Piece model = anyCode();
    add(model.template(), model.filling());
  }

  private void removeCode() {
    pieces.remove(anyCode());
  }

  private void changeCode() {
    Piece old = anyCode();
    pieces.set(pieces.indexOf(old), new Piece(old.id(), old.template(), newNumber()));
  }

  private void reorder() {
    Collections.shuffle(pieces, random);
  }

  private void appendConstant() {
    add(CONSTANTS.get(random.nextInt(CONSTANTS.size())), "C" + constants++);
  }

  private void addPlainField() {
    if (random.nextBoolean()) {
      plainFields.add("long extra" + plainFields.size() + ";");
    }
  }

  private void addMarkedField() {
    List<String> field = ADDED.get(random.nextInt(ADDED.size()));
    addedFields.add(List.of(field.get(0), field.get(1).replace("#", newNumber())));
  }

  private void add(String template, String filling) {
    pieces.add(random.nextInt(pieces.size() + 1), new Piece(nextId++, template, filling));
  }

  private Piece anyCode() {
    List<Piece> code = pieces.stream().filter(Piece::isCode).toList();
    return code.get(random.nextInt(code.size()));
  }

  private String newNumber() {
    return Integer.toString(random.nextInt(10, 1_000_000_000));
  }
}
