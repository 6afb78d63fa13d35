package io.muster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Doclint cannot demand a comment without also demanding every tag, so this sorts its warnings. */
class JavadocTest {
  private static final Path API = Path.of("src/main/java/io/muster");

  @Test
  void everyPublicMemberHasAComment(@TempDir Path site) throws Exception {
    List<String> args = new ArrayList<>();
    args.addAll(List.of("-quiet", "-Xdoclint:all", "-Xmaxwarns", "9999", "-encoding", "UTF-8"));
    args.addAll(List.of("-d", site.toString(), "-cp", System.getProperty("java.class.path")));
    try (DirectoryStream<Path> files = Files.newDirectoryStream(API, "*.java")) {
      files.forEach(file -> args.add(file.toString()));
    }
    StringWriter output = new StringWriter();
    PrintWriter out = new PrintWriter(output);
    ToolProvider javadoc = ToolProvider.findFirst("javadoc").orElseThrow();

    int status = javadoc.run(out, out, args.toArray(String[]::new));

    assertThat(status).as(output.toString()).isZero();
    assertThat(output.toString().lines())
        .filteredOn(line -> line.contains("warning:"))
        .allMatch(line -> line.contains("no @param") || line.contains("no @return"));
  }
}
