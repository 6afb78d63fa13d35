package io.muster.test.deploys;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.muster.runtime.codec.ExceptionData;
import io.muster.runtime.codec.ObjectCodec;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** States in which added fields, constants, views and renumbered code meet. */
class GrowingStateTest {
  /** Only the later build has the text between « and ». */
  private static final String MEMBERS =
      """
      «static Object above() { class Failure extends Error { Failure(String text) { super(text); } }
        class Unit { static final Phase ONE = new Phase("unit 2"); }
        return List.of((Rule) () -> 0, new Object() {}); }»
      enum Color { RED, GREEN { int shade; } «, BLUE» }
      record Box(«@io.muster.Added Object extra,» Object kept) {}
      static Box box(Object extra, Object kept) { return new Box(«extra,» kept); }

      static class Phase { static final Phase WARM = new Phase("warm"); final String name;
        «@io.muster.Added int heat;» Phase(String name) { this.name = name; «heat = 9;» } }
      record Limit(int high «, @io.muster.Added String unit») { static final Limit USUAL = new Limit(3 «, "m"»); }
      static class Form implements Serializable { static final Form EMPTY = new Form(1); int size;
        «@io.muster.Added List<String> notes;» Form(int size) { this.size = size; «notes = List.of("new");» }
        private void readObject(ObjectInputStream in) throws Exception { in.defaultReadObject(); } }
      static Object constantsThatGainedAField() {
        List<Object> all = List.of(Phase.WARM, Limit.USUAL, Form.EMPTY);
        return (Rule) () -> List.of(all.get(0) == Phase.WARM, all.get(1) == Limit.USUAL, all.get(2) == Form.EMPTY);
      }

      static Object constantOfALocalClass() {
        class Unit { static final Phase ONE = new Phase("unit 1"); }
        Object unit = Unit.ONE;
        return (Rule) () -> List.of(unit == Unit.ONE);
      }

      static Rule rule(int id) { «if (id == 0) return () -> 0;» if (id == 1) return () -> 1; return () -> 1; }
      static Object thing(int id) { «if (id == 0) return new Object() { int x = 1; };»
        if (id == 1) return new Object() { int x = 1; }; return new Object() { int x = 1; }; }
      static final Rule FIRST = rule(1), SECOND = rule(2), THIRD = new Rule() { public Object get() { return 3; } };
      static final Object ONE = thing(1), TWO = thing(2);
      static Object constantsThatAreCode() {
        List<Object> all = List.of(FIRST, SECOND, THIRD, ONE, TWO);
        return (Rule) () -> List.of(all.get(0) == FIRST, all.get(1) == SECOND, all.get(2) == THIRD, all.get(3) == ONE, all.get(4) == TWO);
      }
      static final Rule LAW = () -> 4;
      static Object law() { return LAW; }

      static Object codeAndConstantsInAnAddedField() {
        Rule shared = () -> true;
        Object extra = List.of(Color.GREEN, shared, Phase.WARM «, Color.BLUE, (Rule) () -> 5, new Object() { int y; }»);
        Box box = box(extra, List.of(Color.RED, shared, Phase.WARM));
        List<Object> all = List.of(box, Color.RED, Color.GREEN, shared, Phase.WARM);
        return (Rule) () -> List.of(((List<?>) ((Box) all.get(0)).kept()).get(1) == all.get(3), ((Rule) all.get(3)).get(),
          all.get(1) == Color.RED, all.get(2) == Color.GREEN, all.get(4) == Phase.WARM);
      }
      static Object skippedBeforeUse() {
        List<Object> all = List.of(box(List.of(Color.GREEN, FIRST, THIRD, Phase.WARM «, Color.BLUE»), null), Color.RED, FIRST, THIRD, Phase.WARM);
        return (Rule) () -> List.of(all.subList(1, 5).equals(List.of(Color.RED, FIRST, THIRD, Phase.WARM)));
      }

      static final List<Integer> TABLE = new ArrayList<>(List.of(1, 2, 3 «, 4»));
      static final List<Integer> HEAD = TABLE.subList(0, 2);
      static final Map<String, Rule> RULES = new HashMap<>(Map.of("law", LAW));
      static final double[] WEIGHTS = {1, 2};
      static Object viewsOfConstants() {
        List<Integer> head = HEAD, table = TABLE; Set<String> names = RULES.keySet();
        Map<String, Rule> rules = RULES; double[] weights = WEIGHTS;
        return (Rule) () -> List.of(head.set(0, 7) == 1, table.set(0, 1) == 7, rules == RULES, names == RULES.keySet(), weights == WEIGHTS);
      }

      record Key(int x «, @io.muster.Added int y») implements Comparable<Key> {
        public int compareTo(Key other) { return x - other.x «+ 100 * (y - other.y)»; } }
      static Key key(int x, int y) { return new Key(x «, y»); }
      static List<Object> tables(int[] xs, int[] ys) {
        List<Object> all = new ArrayList<>();
        for (Map<Key, Integer> map : List.<Map<Key, Integer>>of(new TreeMap<>(), new java.util.concurrent.ConcurrentSkipListMap<>(),
            new HashMap<>(), new Linked(), new java.util.concurrent.ConcurrentHashMap<>())) {
          for (int i = 0; i < xs.length; i++) map.put(key(xs[i], ys[i]), i);
          all.add(map);
        }
        all.add(0, new TreeSet<>(((Map<Key, Integer>) all.get(0)).keySet()));
        return all;
      }
      static class Linked extends LinkedHashMap<Key, Integer> {}

      record Holder(@io.muster.Added Object part) {}
      static Object newConstant() { return new Holder(Color.values()[Color.values().length - 1]); }
      static Object grownLocal() { return new Object() { int x; «@io.muster.Added int y;» }; }
      static Object failure() { class Failure extends RuntimeException { Failure(String text) { super(text); } } return new Failure("lost"); }
      """;

  private static Build old;
  private static Build later;

  @BeforeAll
  static void compile(@TempDir Path folder) {
    old = Build.of(folder, MEMBERS.replaceAll("«[^»]*»", ""));
    later = Build.of(folder, MEMBERS.replaceAll("[«»]", ""));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "constantsThatGainedAField",
        "constantOfALocalClass",
        "constantsThatAreCode",
        "codeAndConstantsInAnAddedField",
        "skippedBeforeUse",
        "viewsOfConstants"
      })
  void whatHeldInTheWritersBuildHoldsInTheReaders(String state) {
    for (List<Build> way : List.of(List.of(old, old), List.of(old, later), List.of(later, old))) {
      assertThat((List<?>) Build.run(way.get(1).open(way.get(0), state)))
          .as("written by%n%s", way.get(0).equals(old) ? "the old build" : "the later build")
          .isNotEmpty()
          .allMatch(Boolean.TRUE::equals);
    }
  }

  @Test
  void aStateThatIsAConstantLambdaArrivesAsTheReadersOwn() {
    assertThat(later.open(old, "law")).isSameAs(later.call("law"));
  }

  @Test
  void anAddedFieldThatTheReaderHasMustHoldWhatTheReaderKnows() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> old.open(later, "newConstant"))
        .withMessageContaining("has no constant BLUE");
  }

  @Test
  void keysThatNeedAnAddedFieldToDifferOrToBeInOrderAreRefused() {
    int[] ys = {1, 2};
    List<Object> refused = new ArrayList<>((List<?>) later.call("tables", new int[] {1, 1}, ys));
    refused.addAll(((List<?>) later.call("tables", new int[] {2, 1}, ys)).subList(0, 3));
    for (Object table : refused) {
      byte[] bytes = Build.store(later.codec(), table);
      assertThatIllegalArgumentException()
          .as(table.getClass().getName())
          .isThrownBy(() -> Build.read(old.codec(), bytes, ObjectCodec.FORMAT))
          .withMessageMatching(".*(equal|out of order).*");
    }
    byte[] bytes = Build.store(later.codec(), later.call("tables", new int[] {1, 2}, ys));
    assertThat(Build.read(old.codec(), bytes, ObjectCodec.FORMAT))
        .isEqualTo(old.call("tables", new int[] {1, 2}, ys));
  }

  @Test
  void aFieldOfAnAnonymousClassIsPartOfItsCodeEvenIfItIsAdded() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> later.open(old, "grownLocal"))
        .withMessageContainingAll("the anonymous class", "App.grownLocal");
  }

  @Test
  void aLocalExceptionIsRebuiltByItsNameOnlyWithinOneBuild() {
    Throwable thrown = (Throwable) old.call("failure");
    ExceptionData data = ExceptionData.of(thrown);
    assertThat(data.toThrowable(old.codec())).hasSameClassAs(thrown);

    ObjectCodec reader = later.codec().acrossBuilds();
    assertThat(data.toThrowable(reader))
        .isNotInstanceOf(later.type(thrown.getClass().getName()))
        .hasToString(thrown.toString());
    assertThat(ExceptionData.of(thrown, old.codec().acrossBuilds()).toThrowable(reader))
        .hasSameClassAs(later.call("failure"));
  }
}
