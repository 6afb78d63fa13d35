package io.muster.test.deploys;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.muster.runtime.codec.Handles;
import io.muster.runtime.codec.ObjectCodec;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The hard cases of knowing code in another build, which random edits would seldom meet. */
class CodeIdentityTest {
  /** Takes the first numbers of lambdas, anonymous classes and local classes. */
  private static final String ABOVE =
      """
      static Object above() {
        record Point() {} enum Side { UP } interface Shape {} class Box {}
        return List.of((Rule) () -> 0, new Object() {}, (Runnable) () -> {});
      }
      """;

  @TempDir private Path folder;

  private Build build(String members, String... options) {
    return Build.of(folder, members, options);
  }

  private static void assertRefused(Build reader, Build writer, String method, String... words) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> reader.open(writer, method))
        .withMessageContainingAll(words);
  }

  @Test
  void localTypesAreFoundWithTheirMembersArraysAndClassObjects() {
    String members =
        """
        static Object values() {
          enum Side { LEFT, RIGHT { public String toString() { return "right"; } } }
          interface Shape extends Serializable { double area(Side side); }
          record Point(int x, Side side) {}
          class Box { Point point = new Point(1, Side.RIGHT); class Lid { public String toString() { return "lid of " + point; } } }
          class Base { long inherited = 5; }
          Shape shape = side -> side.ordinal() + 0.5;
          Object[] all = {
            new Point[][] {{new Point(2, Side.LEFT)}}, new Box().new Lid(), EnumSet.of(Side.RIGHT),
            new EnumMap<>(Map.of(Side.LEFT, 1)), Point.class, Point[].class, Side.RIGHT.getClass(),
            new Base() { Shape own = shape; public String toString() { return "" + inherited + own.area(Side.RIGHT); } },
            (Function<Point, Integer> & Serializable) Point::x
          };
          return (Rule) () -> List.of(
            ((Point[][]) all[0])[0][0], all[1], all[2], all[3], all[4] == Point.class,
            all[5] == Point[].class, all[6] == Side.RIGHT.getClass(), all[7],
            ((Function<Point, Integer>) all[8]).apply(new Point(9, null))).toString();
        }
        """;
    Build old = build(members);
    Build edited = build(ABOVE + members, "-g");
    assertThat(Build.run(edited.open(old, "values")))
        .isEqualTo(Build.run(old.open(edited, "values")))
        .isEqualTo(
            "[Point[x=2, side=LEFT], lid of Point[x=1, side=right], [right], {LEFT=1}, true, true,"
                + " true, 51.5, 9]");
  }

  @Test
  void changedCodeIsRefusedByNameAndLineHoweverItIsHeld() {
    String members =
        """
        static Object nested() { return (Rule) () -> ((Supplier<Object>) () -> #).get(); }
        static Object anonymous() { return new Object() { int get() { return #; } }; }
        static Object array() { record Point() { int x() { return #; } } return new Point[0]; }
        static Object type() { class Box { int x = #; } return Box.class; }
        static Object member() { class Box { int x = #; static class Lid {} } return new Box.Lid(); }
        static Object cases() { return (Rule) () -> switch (Thread.State.NEW) { case @ -> 1; default -> 2; }; }
        static int named() { return #; }
        static Object calling() { return (Rule) () -> named(); }
        static Object reference() { return (Rule) App::named; }
        """;
    Build old = build(members.replace("#", "1").replace("@", "NEW"));
    Build edited = build("\n" + members.replace("#", "2").replace("@", "BLOCKED"));
    assertRefused(edited, old, "nested", "the lambda", "App.nested(App.java:2)");
    assertRefused(edited, old, "anonymous", "anonymous class App$1", "App.anonymous(App.java:3)");
    assertRefused(edited, old, "array", "local class App$1Point", "App.java:4");
    assertRefused(edited, old, "type", "local class App$1Box", "App.java:5");
    assertRefused(edited, old, "member", "App$2Box$Lid", "App.java:6");
    assertRefused(edited, old, "cases", "App.cases(App.java:7)");
    assertThat(Build.run(edited.open(old, "calling"))).isEqualTo(2);
    assertThat(Build.run(edited.open(old, "reference"))).isEqualTo(2);
  }

  @Test
  void capturesThatSwapTheirNamesKeepTheirMeaning() {
    String members =
        """
        static Object lambda() { int a = "12345".length(), b = "12".length(); return (Rule) () -> #; }
        static Object anonymous() { int a = "12345".length(), b = "12".length();
          return new Rule() { public Object get() { return #; } }; }
        """;
    Build old = build(members.replace("#", "a - b"));
    Build edited = build(members.replace("#", "b - a"));
    assertThat(Build.run(edited.open(old, "lambda"))).isEqualTo(3);
    assertRefused(edited, old, "anonymous", "App.java:4");
  }

  @Test
  void classesWithEqualCodeAreNotMixedUp() {
    String f =
        "static Object f() { record P() {} Object p = new P(); return (Rule) () -> p instanceof P; }\n";
    String g = f.replace("f()", "g()");
    String on = "static final Object ON = new Object() {};\n";
    String off = on.replace("ON", "OFF");
    String rest =
        """
        static Object on() { Class<?> type = ON.getClass(); return (Rule) () -> type == ON.getClass(); }
        static Rule one() { return new Object() { Rule rule() { return () -> getClass().getEnclosingMethod().getName(); } }.rule(); }
        static Rule two() { return new Object() { Rule rule() { return () -> getClass().getEnclosingMethod().getName(); } }.rule(); }
        static Object token() { return new ArrayList<String>() {}; }
        static Object twins() { # { record Q() {} return new Q(); } }
        """;
    Build old = build(f + g + on + off + rest.replace("#", ""));
    Build edited =
        build(
            ABOVE
                + g
                + f
                + off
                + on
                + rest.replace("#", "{ record Q() {} }")
                    .replace(
                        "return new ArrayList", "new ArrayList<Long>() {}; return new ArrayList"));
    for (String method : List.of("f", "g", "on")) {
      assertThat(Build.run(edited.open(old, method))).as(method).isEqualTo(true);
    }
    assertThat(Build.run(edited.open(old, "two"))).isEqualTo("two");
    assertThat(edited.open(old, "token").getClass().getGenericSuperclass())
        .hasToString("java.util.ArrayList<java.lang.String>");
    assertRefused(edited, old, "twins", "App$1Q");
  }

  @Test
  void aLambdaInAnAnonymousClassOrAConstantOutlivesChangesAroundIt() {
    String members =
        """
        static Object inside() {
          return new Object() { int other() { return #; } Object all() { return List.<Rule>of(() -> 41, "ab"::length); } }.all();
        }
        enum Op { @ A { Rule rule() { return () -> name(); } }, B { Rule rule() { return () -> name(); } }; Rule rule() { return null; } }
        static Object constant() { return Op.B.rule(); }
        """;
    Build old = build(members.replace("#", "1").replace("@", "Z,"));
    Build edited = build(ABOVE + members.replace("#", "2").replace("@", "Z { int added; },"));
    assertThat((List<?>) edited.open(old, "inside")).map(Build::run).containsExactly(41, 2);
    assertThat(Build.run(edited.open(old, "constant"))).isEqualTo("B");
  }

  @Test
  void theJdksLambdasAreKnownByNameAloneSoThatAnotherJdkOpensThem() {
    ObjectCodec codec = new ObjectCodec(List.of(), getClass().getClassLoader(), 9);
    Comparator<Map.Entry<String, String>> order =
        Map.Entry.<String, String>comparingByKey().thenComparing(Map.Entry.comparingByValue());
    assertThat(Build.store(codec, order)).isEqualTo(codec.encode(order, Handles.NONE));
  }

  private static final String PLAIN =
      """
      static Object make() { return List.of(new Object() { Rule rule() { return () -> 1; } }.rule(),
        (Rule) () -> 2, new Rule() { public Object get() { return 3; } }); }
      static Object reference() { return (Rule) "four"::length; }
      """;

  @Test
  void codeWithoutAClassFileOpensOnlyWhereItWasWritten() throws IOException {
    Build other = build(PLAIN);
    ClassLoader secretive =
        new URLClassLoader(new URL[] {other.folder().toUri().toURL()}, other.loader().getParent()) {
          @Override
          public URL findResource(String name) {
            return null;
          }
        };
    Build unread = new Build(other.folder(), other.source(), secretive);
    assertThat((List<?>) unread.open(unread, "make")).map(Build::run).containsExactly(1, 2, 3);
    assertRefused(other, unread, "make", "no class file");
    assertRefused(unread, other, "make", "App.java:2");
    assertThat(Build.run(other.open(unread, "reference"))).isEqualTo(4);
  }

  @Test
  void aClassFileThatWasRebuiltAfterLoadingDoesNotSpeakForTheLoadedClass() throws IOException {
    String members = "static Object make() { # return (Rule) () -> 1; }";
    Build running = build(members.replace("#", ""));
    Build rebuilt = build(members.replace("#", "if (App.class == null) return (Rule) () -> 2;"));
    running.type("App");
    Files.copy(
        rebuilt.folder().resolve("App.class"),
        running.folder().resolve("App.class"),
        StandardCopyOption.REPLACE_EXISTING);
    assertRefused(rebuilt, running, "make", "rebuilt");
  }

  @Test
  void aClassFileOfAFutureJdkIsRead() throws IOException {
    Build old = build(PLAIN);
    Build future = build(ABOVE + PLAIN);
    List<Path> files;
    try (Stream<Path> all = Files.list(future.folder())) {
      files = all.filter(file -> file.toString().endsWith(".class")).toList();
    }
    for (Path file : files) {
      future.type(file.getFileName().toString().replace(".class", ""));
      byte[] bytes = Files.readAllBytes(file);
      bytes[7] = 120;
      Files.write(file, bytes);
    }
    assertThat((List<?>) future.open(old, "make")).map(Build::run).containsExactly(1, 2, 3);
  }

  @Test
  void referencesToOneMethodAtDifferentTypesStayTwo() {
    Build build =
        build(
            """
            interface Fn<A> extends Function<A, Double>, Serializable {}
            interface Marked {}
            public static class Body { public double mass() { return 2; } }
            public static class Star extends Body {}
            public static class Planet extends Body { public String toString() { return "planet"; } }
            static double one() { return 1; }
            static Object twins() {
              Fn<Star> ofStar = Star::mass; Fn<Planet> ofPlanet = Planet::mass;
              Rule star = new Star()::mass, planet = new Planet()::mass;
              Rule plain = App::one, marked = (Rule & Marked) App::one;
              return (Rule) () -> List.of(ofStar.apply(new Star()), ofPlanet.apply(new Planet()),
                star.get(), planet.get(), plain instanceof Marked, marked instanceof Marked).toString();
            }
            """);
    Object copy = build.call("twins");
    for (int hop = 0; hop < 2; hop++) {
      ObjectCodec codec = build.codec();
      copy = codec.decode(codec.encode(copy, Handles.NONE), Handles.NONE);
      assertThat(Build.run(copy)).isEqualTo("[2.0, 2.0, 2.0, 2.0, false, true]");
    }
  }
}
