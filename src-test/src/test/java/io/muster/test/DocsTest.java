package io.muster.test;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.runtime.settings.Setting;
import io.muster.test.launch.Launch;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.testkit.engine.EngineExecutionResults;
import org.junit.platform.testkit.engine.EngineTestKit;

/** Holds the README and the manual to the code: snippets run, and what they cite exists. */
class DocsTest {
  private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();

  record Snippet(String page, String name, String source) {
    Path saveIn(Path dir) throws IOException {
      return Files.writeString(dir.resolve(name + ".java"), source);
    }

    @Override
    public String toString() {
      return name + " in " + page;
    }
  }

  private static List<Path> pages() throws IOException {
    try (Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
      return Stream.concat(
              Stream.of(ROOT.resolve("README.md")),
              docs.filter(page -> page.toString().endsWith(".md")).sorted())
          .toList();
    }
  }

  private static List<MatchResult> find(String regex, Path page) throws IOException {
    return Pattern.compile(regex, Pattern.DOTALL)
        .matcher(Files.readString(page))
        .results()
        .toList();
  }

  static List<Snippet> snippets() throws IOException {
    List<Snippet> snippets = new ArrayList<>();
    for (Path page : pages()) {
      for (MatchResult block : find("```java\\R(.*?)```", page)) {
        String name =
            Pattern.compile("public (?:final )?class (\\w+)")
                .matcher(block.group(1))
                .results()
                .findFirst()
                .map(m -> m.group(1))
                .orElse("NoPublicClass");
        snippets.add(new Snippet(page.getFileName().toString(), name, block.group(1)));
      }
    }
    return snippets;
  }

  @ParameterizedTest
  @MethodSource("snippets")
  void everySnippetCompilesAndRuns(Snippet snippet, @TempDir Path dir) throws Exception {
    // A program may use the other classes of its page, as the tutorial's steps do.
    for (Snippet other : snippets()) {
      if (other.page().equals(snippet.page())) {
        other.saveIn(dir);
      }
    }
    Path source = snippet.saveIn(dir);
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(
                null,
                errors,
                errors,
                "-proc:none",
                "-sourcepath",
                dir.toString(),
                "-cp",
                System.getProperty("java.class.path"),
                source.toString());
    assertThat(status).as(errors.toString(StandardCharsets.UTF_8)).isZero();
    if (snippet.source().contains("io.muster.testkit")) {
      runAsJunitTest(snippet, dir);
      return;
    }
    String ranks =
        Pattern.compile("\\.ranks\\((\\d+)\\)")
            .matcher(snippet.source())
            .results()
            .findFirst()
            .map(m -> m.group(1))
            .orElse("4");
    String classPath = dir + File.pathSeparator + Launch.classPath(false);
    try (Launch job =
        Launch.muster(
                "run", "-n", ranks, "--ranks-per-jvm", ranks, "-cp", classPath, snippet.name())
            .start()) {
      job.assertExit(0);
    }
  }

  private static void runAsJunitTest(Snippet snippet, Path classes) throws Exception {
    Thread thread = Thread.currentThread();
    ClassLoader usual = thread.getContextClassLoader();
    try (URLClassLoader loader = new URLClassLoader(new URL[] {classes.toUri().toURL()}, usual)) {
      thread.setContextClassLoader(loader);
      EngineExecutionResults results =
          EngineTestKit.engine("junit-jupiter")
              .selectors(DiscoverySelectors.selectClass(loader.loadClass(snippet.name())))
              .execute();
      assertThat(results.allEvents().failed().list()).isEmpty();
      assertThat(results.testEvents().succeeded().count()).isPositive();
    } finally {
      thread.setContextClassLoader(usual);
    }
  }

  @Test
  void everySettingIsListedWithItsDefault() throws IOException {
    String page = Files.readString(ROOT.resolve("docs/settings.md"));
    for (Setting setting : Setting.values()) {
      String fallback = setting.fallback().isEmpty() ? "none" : "`" + setting.fallback() + "`";
      assertThat(page).contains("| `" + setting.key() + "` | " + fallback + " |");
    }
  }

  @Test
  void everyLinkLeadsToAFile() throws IOException {
    for (Path page : pages()) {
      for (MatchResult link : find("\\]\\((?!https?:|#)([^)#\\s]+)[^)]*\\)", page)) {
        assertThat(page.resolveSibling(link.group(1)))
            .as("a link in " + page.getFileName())
            .exists();
      }
    }
  }

  @Test
  void everyTestThatThePageOnFaultsCitesExists() throws IOException {
    List<MatchResult> cited =
        find("`(\\w+(?:Test|Contract))\\.(\\w+)`", ROOT.resolve("docs/faults.md"));
    assertThat(cited).hasSizeGreaterThanOrEqualTo(5);
    try (Stream<Path> files = Files.walk(ROOT)) {
      List<Path> tests = files.filter(file -> file.toString().endsWith(".java")).toList();
      for (MatchResult test : cited) {
        assertThat(tests)
            .as(test.group())
            .anyMatch(
                file ->
                    file.endsWith(test.group(1) + ".java")
                        && read(file).contains("void " + test.group(2) + "("));
      }
    }
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
