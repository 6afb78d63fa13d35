package io.muster.runtime.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Crosses three builds of one program, each of which adds fields to the one before. */
class AddedTest {
  /** Text such as {@code <1 ...>>} is in build 1 and later, and {@code <=1 ...>>} in that alone. */
  private static final Pattern GROWTH = Pattern.compile("<(=?)(\\d) (.*?)>>(?!>)", Pattern.DOTALL);

  private static final String PROGRAM =
      """
      static class Base { <1 @Added String a = "default"; >> <2 @Added long hidden = 8; >> }
      static class Plain extends Base {
        int m; <1 @Added int k = 7; >> String z; <2 @Added long hidden = 9; >>
        public String toString() {
          return m + z <1 + a + k >> <2 + ((Base) this).hidden + hidden >>;
        }
      }
      public static Object plain() {
        Plain p = new Plain(); p.m = 1; p.z = "z"; <1 p.a = "A"; p.k = 2; >>
        <2 ((Base) p).hidden = 3; p.hidden = 4; >> return p;
      }

      static class Empty { <1 @Added int n = 5; >> public String toString() { return "e" <1 + n >>; } }
      public static Object empty() { Empty e = new Empty(); <1 e.n = 6; >> return e; }

      record Rec(<1 @Added int first, >> String s, <2 @Added String mid, >> double d
          <1 , @Added List<String> last >>) {
        Rec { <2 mid = mid == null ? "none" : mid; >> }
      }
      public static Object rec() { return new Rec(<1 1, >> "s", <2 "m", >> 2 <1 , List.of("l") >>); }

      static class Marked implements Serializable {
        int m; transient String cache = "stale"; <1 @Added Part part = new Part(); >>
        <1 class Part { public String toString() { return "part of " + m; } } >>
        public String toString() { return m + " " + cache <1 + " " + part >>; }
      }
      public static Object marked() { Marked v = new Marked(); v.m = 4; return v; }

      static class Top implements Serializable { <1 @Added int top = 3; >> }
      static class Form extends Top {
        <2 @Added Object late = "default"; >> transient int extra; transient String seen;
        private void writeObject(ObjectOutputStream out) throws IOException {
          out.defaultWriteObject(); out.writeInt(extra);
        }
        private void readObject(ObjectInputStream in) throws Exception {
          in.defaultReadObject(); extra = in.readInt(); seen = "" + extra <1 + top >> <2 + late >>;
        }
        public String toString() { return seen; }
      }
      public static Object form() {
        Form f = new Form(); f.extra = 1; <1 f.top = 2; >> <2 f.late = new TreeSet<>(Set.of(3)); >>
        return f;
      }

      static class Table extends HashMap<String, Integer> {
        <1 @Added int limit = 10; >> public String toString() { return super.toString() <1 + limit >>; }
      }
      public static Object table() { Table t = new Table(); t.put("a", 1); <1 t.limit = 2; >> return t; }

      <1 record Novel(Object held, Runnable action) {} >>
      static class Node { Object next; public String toString() { return "node"; } }
      static class Box {
        <1 @Added Object one; >> <2 @Added Object two; >> public String toString() { return "box"; }
      }
      static Box box(Object one, Object two) { Box b = new Box(); <1 b.one = one; >> <2 b.two = two; >> return b; }
      static Object novel(Object held) {
        return <1 true ? new Novel(held, (Runnable & Serializable) () -> {}) : >> null;
      }
      public static Object shared() {
        String text = "text"; double[] large = new double[20_000]; large[19_999] = 5;
        List<Object> inner = new ArrayList<>(List.of(text, new Date(0).toInstant()));
        Object[] outer = {large, inner, box(novel(inner), null), new Node()};
        return new ArrayList<>(List.of(
            box(novel(outer), novel(text)), new Node(), inner, text, Arrays.asList(outer).get(3),
            new Object() { Object[] all = outer;
              public String toString() { return ((double[]) all[0])[19_999] + " " + all[1]; } }));
      }
      static List<Object> ring(boolean novel) {
        Node a = new Node(), b = new Node(); a.next = b; b.next = a;
        return List.of(box(novel ? novel(a) : a, null), b, a);
      }
      public static Object ring() { return ring(false); }
      public static Object ringInNovel() { return ring(true); }

      static class Grown { int a; <1 int b; >> }
      static class Shrunk { int a; <=0 int b; >> }
      static class Retyped { <=0 int b; >> <1 long b; >> }
      static class AddedRetyped { <=1 @Added int b; >> <2 @Added long b; >> }
      record Swapped(<=0 int a, int b >> <1 int b, int a >>) {}
      public static Object grown() { return new Grown(); }
      public static Object shrunk() { return new Shrunk(); }
      public static Object retyped() { return new Retyped(); }
      public static Object addedRetyped() { return new AddedRetyped(); }
      public static Object swapped() { return new Swapped(1, 2); }
      """;

  /** What release 0.1.0 stored for build 0's plain, empty, rec, marked, form and table. */
  private static final String VERSION_1 =
      """
      AQBqYXZhLnV0aWwuQXJyYXlMaXP0AQcBAUFwcCRQbGFpbi82dmFycLgBAgMBgnoBAkFwcCRFbXB0eS8zb3VpM/QB
      AAEDQXBwJFJlYy8xcHdycWuxAQMBgnMKAAAAAAAAAEABBEFwcCRNYXJrZWQvMWJ5cjEx6AEIAQVBcHAkRm9ybS8z
      b3VpM/QBBgAAAAEAAQZBcHAkVGFibGUvM291aTP0AQAQAAAAAEA/AQMBgmECAg==
      """;

  private static final Build[] BUILDS = new Build[3];

  static String source(int build) {
    return GROWTH
        .matcher(PROGRAM)
        .replaceAll(
            part -> {
              int since = Integer.parseInt(part.group(2));
              boolean present = part.group(1).isEmpty() ? build >= since : build == since;
              return present ? Matcher.quoteReplacement(part.group(3)) : "";
            });
  }

  @BeforeAll
  static void compile(@TempDir Path folder) throws Exception {
    for (int build = 0; build < BUILDS.length; build++) {
      BUILDS[build] = new Build(folder.resolve("build" + build), source(build));
    }
  }

  /** Takes what each build reads from build 0, then from build 1, and then from build 2. */
  private static void assertCrosses(String method, String... expected) {
    for (int i = 0; i < 9; i++) {
      assertThat(BUILDS[i % 3].receive(BUILDS[i / 3], method))
          .as("%s from build %d to build %d", method, i / 3, i % 3)
          .hasToString(expected[i]);
    }
  }

  @Test
  void anOrdinaryClassGrowsAtAnyLevel() {
    assertCrosses(
        "plain",
        "1z",
        "1zdefault7",
        "1zdefault789",
        "1z",
        "1zA2",
        "1zA289",
        "1z",
        "1zA2",
        "1zA234");
    assertCrosses("empty", "e", "e5", "e5", "e", "e6", "e6", "e", "e6", "e6");
  }

  @Test
  void aRecordGrowsInAnyPositionAndItsConstructorMayGiveADefault() {
    String first = "Rec[s=s, d=2.0]";
    String second = "Rec[first=1, s=s, d=2.0, last=[l]]";
    assertCrosses(
        "rec",
        first,
        "Rec[first=0, s=s, d=2.0, last=null]",
        "Rec[first=0, s=s, mid=none, d=2.0, last=null]",
        first,
        second,
        "Rec[first=1, s=s, mid=none, d=2.0, last=[l]]",
        first,
        second,
        "Rec[first=1, s=s, mid=m, d=2.0, last=[l]]");
  }

  @Test
  void aSerializableClassTakesOnlyTheMissingFieldsFromItsConstructor() {
    String old = "4 null";
    String grown = "4 null part of 4";
    assertCrosses("marked", old, grown, grown, old, grown, grown, old, grown, grown);
    assertCrosses("form", "1", "13", "13default", "1", "12", "12default", "1", "12", "12[3]");
    assertCrosses(
        "table", "{a=1}", "{a=1}10", "{a=1}10", "{a=1}", "{a=1}2", "{a=1}2", "{a=1}", "{a=1}2",
        "{a=1}2");
  }

  @Test
  void objectsInsideASkippedValueOfAMissingClassStillArriveWhereTheyAreKnown() {
    String inner = "[text, 1970-01-01T00:00:00Z]";
    for (int i = 0; i < 9; i++) {
      List<?> copy = (List<?>) BUILDS[i % 3].receive(BUILDS[i / 3], "shared");
      assertThat(copy).hasToString("[box, node, %s, text, node, 5.0 %s]".formatted(inner, inner));
      Object[] outer = (Object[]) field(copy.get(5), "all");
      assertThat(outer[1]).isSameAs(copy.get(2));
      assertThat(outer[3]).isSameAs(copy.get(4));
      assertThat(((List<?>) outer[1]).get(0)).isSameAs(copy.get(3));
    }
  }

  @Test
  void aCycleInsideASkippedValueIsRightOrRefused() {
    List<?> ring = (List<?>) BUILDS[0].receive(BUILDS[2], "ring");
    assertThat(field(ring.get(1), "next")).isSameAs(ring.get(2));
    assertThat(field(ring.get(2), "next")).isSameAs(ring.get(1));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> BUILDS[0].receive(BUILDS[2], "ringInNovel"))
        .withMessageContainingAll("@Added", "App$Novel is missing");
  }

  @Test
  void anyOtherChangeIsRefusedByName() {
    Map.of(
            "grown", "b is new",
            "shrunk", "b is gone",
            "retyped", "b had another type",
            "swapped", "the order")
        .forEach(
            (method, reason) ->
                assertThatIllegalArgumentException()
                    .isThrownBy(() -> BUILDS[1].receive(BUILDS[0], method))
                    .withMessageContaining(reason));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> BUILDS[2].receive(BUILDS[1], "addedRetyped"))
        .withMessageContaining("b had another type");
  }

  @Test
  void aValueOfVersion1OpensInALaterBuild() throws Exception {
    byte[] bytes = Base64.getMimeDecoder().decode(VERSION_1);
    assertThat(
            BUILDS[2].codec.readStored(
                new ByteArrayInputStream(bytes), bytes.length, Handles.NONE, 1))
        .hasToString(
            "[1zdefault789, e5, Rec[first=0, s=s, mid=none, d=2.0, last=null], 4 stale part of 4,"
                + " 13default, {a=1}10]");
  }

  private static Object field(Object holder, String name) {
    return RawField.of(holder.getClass(), name).get(holder);
  }
}
