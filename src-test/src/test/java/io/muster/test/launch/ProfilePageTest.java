package io.muster.test.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Opens the page of {@code --profile-to} in Chromium, which must be on the path. */
@Tag("browser")
class ProfilePageTest {
  @TempDir Path dir;

  @ParameterizedTest
  @ValueSource(ints = {2, 256})
  void thePageDrawsEveryRankAndShowsUsersTextAsText(int ranks) throws Exception {
    Path page = dir.resolve("profile.html");
    String count = Integer.toString(ranks);
    Launch.run(
            Lopsided.class, "-n", count, "--ranks-per-jvm", count, "--profile-to", page.toString())
        .finish(0);

    String shown = render(page).replaceAll("(?s)<script.*?</script>", "");

    assertThat(shown)
        .contains("Lopsided on " + ranks + " ranks")
        .containsPattern("<p>The others waited .* for rank 1, ")
        .contains("id=\"timeline\" width=\"100\" height=\"" + ranks + "\"")
        .contains("id=\"traffic\" width=\"" + ranks + "\" height=\"" + ranks + "\"")
        .contains("<td>&lt;/script&gt;&lt;img id=forged src=x&gt; \"ü\"\n$1 \\</td>")
        .contains("<tr><td>" + (ranks - 1) + "</td>")
        .doesNotContain("<img");
    assertThat(Files.readString(page)).contains("default-src 'none'").doesNotContain("://");
  }

  /** Returns the page as it stands once its script has run. */
  private String render(Path page) throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            List.of(
                "chromium",
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "--user-data-dir=" + dir.resolve("browser"),
                "--dump-dom",
                page.toUri().toString()));
    if (System.getProperty("user.name").equals("root")) {
      // Chromium does not start as root with its sandbox.
      command.add(1, "--no-sandbox");
    }
    Path out = dir.resolve("out");
    Path log = dir.resolve("log");
    Process browser =
        new ProcessBuilder(command)
            .redirectOutput(out.toFile())
            .redirectError(log.toFile())
            .start();
    try {
      assertThat(browser.waitFor(Launch.DEADLINE.toSeconds(), TimeUnit.SECONDS)).isTrue();
      assertThat(browser.exitValue()).as(Files.readString(log)).isZero();
      return Files.readString(out);
    } finally {
      browser.destroyForcibly();
    }
  }
}
