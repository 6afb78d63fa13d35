package io.muster.bootstrap.program;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.bootstrap.cache.Cache;
import io.muster.bootstrap.process.UserOptions;
import java.io.IOException;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SourceFileTest {
  private static final String MAIN = "public static void main(String[] args) {}";

  @TempDir Path folder;

  private Path write(String name, String text) throws IOException {
    Path file = folder.resolve("src").resolve(name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text);
  }

  private Executable compile(Path file, String... flags) throws Exception {
    return Executable.resolve(
        file.toString(),
        null,
        List.of(),
        new UserOptions(List.of(flags), Map.of()),
        new Cache(folder.resolve("cache")));
  }

  private static Object word(Executable program) throws Exception {
    try (URLClassLoader loader = new URLClassLoader(ClassPaths.urls(program.classPath()))) {
      return loader.loadClass(program.mainClass()).getField("WORD").get(null);
    }
  }

  @Test
  void theFilesThatAProgramUsesAreCompiledAndAnEditToAnyIsNoticed() throws Exception {
    Path app =
        write(
            "a/b/App.java",
            "/* package x; */ // package y;\npackage a.b; public class App { public static String WORD = Near.W; "
                + MAIN
                + "}");
    write("a/b/Near.java", "package a.b; class Near { static String W = c.Far.W; " + MAIN + "}");
    write("c/Far.java", "package c; public class Far { public static final String W = \"one\"; }");
    write("a/b/Unused.java", "this does not compile");
    write("module-info.java", "module m {}");
    Executable first = compile(app);
    assertThat(word(first)).isEqualTo("one");

    write("a/b/Unused.java", "nor does this");
    assertThat(compile(app)).isEqualTo(first);

    write("c/Far.java", "package c; public class Far { public static String W = Later.W; }");
    write("c/Later.java", "package c; class Later { static String W = \"two\"; }");
    Executable second = compile(app);
    assertThat(word(second)).isEqualTo("two");
    assertThat(compile(app)).isEqualTo(second);

    write("c/Later.java", "package c; class Later { static String W = \"six\"; }");
    assertThat(word(compile(app))).isEqualTo("six");

    Files.delete(folder.resolve("src/c/Later.java"));
    assertThatThrownBy(() -> compile(app)).hasMessageContaining("c/Far.java:1: error");
  }

  @Test
  void aNewFileThatHidesAnImportIsNoticedAndAnotherFilesMainIsNotTheProgram() throws Exception {
    Path app =
        write(
            "any name.java",
            "import java.util.*; public class App { public static String WORD = Random.class.getName(); "
                + MAIN
                + "}");
    assertThat(word(compile(app))).isEqualTo("java.util.Random");

    write("Random.java", "class Random { " + MAIN + "}");

    assertThat(word(compile(app))).isEqualTo("Random");
  }

  @Test
  void aPackageWhoseFolderHasAnotherNameStillFindsItsOwnFiles() throws Exception {
    write("Near.java", "package demo; class Near { static String W = \"near\"; }");

    assertThat(
            word(
                compile(
                    write(
                        "App.java",
                        "package demo; public class App { public static String WORD = Near.W; "
                            + MAIN
                            + "}"))))
        .isEqualTo("near");
  }

  @Test
  void theModulesOfTheRanksAreThoseOfTheCompiler() throws Exception {
    Path app =
        write(
            "Simd.java",
            "public class Simd { static void add(jdk.incubator.vector.DoubleVector v) {} "
                + MAIN
                + "}");

    assertThat(compile(app, "--add-modules=jdk.incubator.vector").mainClass()).isEqualTo("Simd");
    assertThatThrownBy(() -> compile(app))
        .hasMessageContaining("jdk.incubator.vector is not visible");
    assertThat(
            new UserOptions(List.of(), Map.of("JDK_JAVA_OPTIONS", "-ea --add-modules a,b -Xmx1g"))
                .forCompiler())
        .containsExactly("--add-modules", "a,b");
  }
}
