package io.muster.test.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.bootstrap.Muster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class ProgramFormsTest {
  @TempDir Path folder;

  @Test
  void aSourceFileIsCompiledOnceAndAgainWhenItChanges() throws IOException {
    String source =
        """
        package demo;
        public class Greeting {
          public static void main(String[] args) {
            String from = Greeting.class.getProtectionDomain().getCodeSource().getLocation().getPath();
            io.muster.bootstrap.Muster.run(rank -> System.out.println("WORD " + from));
          }
        }
        """;
    Path file = Files.writeString(folder.resolve("any name.java"), source);

    String first = Launch.muster("run", file.toString()).finish(0).stdout();
    Path compiled = Path.of(first.strip().substring("WORD ".length()), "demo/Greeting.class");
    long compiledAt = compiled.toFile().lastModified();
    String second = Launch.muster("run", file.toString()).finish(0).stdout();
    Files.writeString(file, source.replace("WORD", "changed"));
    String third = Launch.muster("run", file.toString()).finish(0).stdout();

    assertThat(second).isEqualTo(first);
    assertThat(compiled.toFile().lastModified()).isEqualTo(compiledAt);
    assertThat(third).startsWith("changed ");
  }

  @Test
  void aCompileErrorIsShownWithItsLine() throws IOException {
    Files.writeString(folder.resolve("Broken.java"), "class Broken {\n int x = \"text\";\n}\n");

    Launch launch = Launch.muster("run", "-n", "4", "Broken.java").in(folder).finish(1);

    assertThat(launch.stderr()).containsOnlyOnce("Broken.java:2: error: incompatible types");
  }

  @Test
  void aJarRunsItsMainClassWithItsManifestsClassPath() throws Exception {
    Manifest manifest = new Manifest();
    Attributes attributes = manifest.getMainAttributes();
    attributes.put(Attributes.Name.MANIFEST_VERSION, "1.0");
    attributes.put(Attributes.Name.MAIN_CLASS, Programs.Echo.class.getName());
    attributes.put(
        Attributes.Name.CLASS_PATH,
        Programs.class.getProtectionDomain().getCodeSource().getLocation().toString());
    Path jar = folder.resolve("app.jar");
    new JarOutputStream(Files.newOutputStream(jar), manifest).close();

    Launch launch = Launch.muster("run", jar.toString(), "--flag").finish(0);

    assertThat(launch.stdout()).isEqualTo("0 [--flag]\n");
    assertThat(launch.stderr()).as("with no logging binding on the class path").isEmpty();
  }

  @Test
  void aMissingClassIsNamedOnce() {
    Launch launch = Launch.muster("run", "-n", "3", "-cp", folder.toString(), "a.Typo").finish(2);

    assertThat(launch.stderr().lines()).singleElement().asString().contains("a.Typo", "-cp");
  }

  static final class Aloof {
    public static void main(String[] args) {
      if (Integer.getInteger("io.muster.jvm") == 0) {
        Muster.run(rank -> {});
      }
    }
  }

  @Test
  void aJvmThatNeverCallsMusterWhileAnotherDoesIsToldSo() {
    Launch launch = Launch.run(Aloof.class, "-n", "2").finish(1);

    assertThat(launch.stderr().lines())
        .singleElement()
        .asString()
        .contains("without calling Muster");
  }

  static final class Dawdler {
    public static void main(String[] args) throws InterruptedException {
      Thread.currentThread().join();
    }
  }

  @Test
  void aProgramThatNeitherCallsMusterNorEndsRunsIntoTheJoinTimeout() {
    Launch launch = Launch.run(Dawdler.class, "--set", "muster.join-timeout=1s").finish(1);

    assertThat(launch.stderr()).contains("rank 0 on ", "within muster.join-timeout (1 s)");
  }

  static final class Twice {
    public static void main(String[] args) {
      Muster.run(rank -> {});
      Muster.run(rank -> {});
    }
  }

  @Test
  void aSecondRunInALaunchedJvmIsRefusedWithAdvice() {
    assertThat(Launch.run(Twice.class).finish(1).stderr())
        .contains("joins its job once", "Job.run");
  }

  @Test
  void withPlainJavaTheSameClassIsAOneRankJob() {
    assertThat(Launch.java(Programs.Echo.class).args("x").finish(0).stdout()).isEqualTo("0 [x]\n");
  }
}
