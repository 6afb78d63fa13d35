package io.muster.bootstrap.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JvmFlagsTest {
  private static final Jdk SMALL = jdk(2, 8L << 30);

  @TempDir Path folder;

  private static Jdk jdk(int cores, long limitBytes) {
    return new Jdk(
        Jdk.local().java(), 17, cores, false, new HostMemory(Long.MAX_VALUE, limitBytes));
  }

  private static List<String> flags(Jdk jdk, int jvms, String... users) {
    return JvmFlags.of(jdk, jvms, List.of(), new UserOptions(List.of(users), Map.of()));
  }

  /**
   * Starts one of two JVMs under a limit of 1000 MiB, and returns its final flags and all that it
   * printed.
   */
  private String start(Map<String, String> variables, String... users) throws Exception {
    Jdk jdk = jdk(2, 1000 << 20);
    ProcessBuilder builder =
        new ProcessBuilder(jdk.java()).directory(folder.toFile()).redirectErrorStream(true);
    builder.environment().keySet().removeAll(UserOptions.VARIABLES);
    builder.environment().putAll(variables);
    builder
        .command()
        .addAll(
            JvmFlags.of(
                jdk,
                2,
                List.of("-Dfile.encoding=UTF-8"),
                new UserOptions(List.of(users), variables)));
    builder
        .command()
        .addAll(List.of("-XX:+PrintFlagsFinal", "-XshowSettings:properties", "-version"));
    Process process = builder.start();
    String printed = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(process.waitFor()).as(printed).isZero();
    return printed.replaceAll(" +", " ");
  }

  @Test
  void byDefaultTheHeapsShareTheCgroupsLimitWithTheSerialCollectorAndBothCompilers()
      throws Exception {
    assertThat(start(Map.of()))
        .contains(
            " MaxHeapSize = " + (350 << 20),
            " UseSerialGC = true",
            " TieredStopAtLevel = 4",
            " ProfileInterpreter = true",
            "file.encoding = UTF-8");
  }

  @Test
  void whatTheUserSetsWinsWhereverItIsSet() throws Exception {
    String options =
        "-XX:MaxRAMPercentage=20 -XX:+UseParallelGC '-Xlog:gc' -XX:+UsePerfData -Dfile.encoding=ISO-8859-1";
    Path file = Files.writeString(folder.resolve("my options"), options);
    Path nested =
        Files.writeString(
            folder.resolve("nested"), "# -XX:MaxRAM=1g\n\"-XX:VMOptionsFile=" + file + "\"");
    for (String printed :
        List.of(
            start(Map.of("JAVA_TOOL_OPTIONS", options)),
            start(Map.of("_JAVA_OPTIONS", options)),
            start(Map.of("JDK_JAVA_OPTIONS", "'@" + file + "'")),
            start(Map.of("JDK_JAVA_OPTIONS", "@" + nested)),
            start(Map.of(), "@" + file))) {
      assertThat(printed)
          .contains(
              " MaxHeapSize = " + (200 << 20),
              "[gc] Using Parallel",
              " UsePerfData = true",
              "file.encoding = ISO-8859-1");
    }
  }

  @Test
  void aUsersOwnPercentageIsNotCapped() throws Exception {
    Path file = Files.writeString(folder.resolve("flags"), "MaxRAM=100g\nMaxRAMPercentage=50\n");
    assertThat(start(Map.of("JAVA_TOOL_OPTIONS", "-verbose:gc -XX:+UseSerialGC -XX:Flags=" + file)))
        .contains(" MaxHeapSize = " + (50L << 30), "[gc] Using Serial");
    assertThat(start(Map.of(), "-XX:MaxRAM=100g")).contains(" MaxHeapSize = " + (30L << 30));
  }

  @Test
  void theHeapsOfAllJvmsOnAHostFitItsMemory() {
    for (int jvms = 1; jvms <= 512; jvms++) {
      String flag = flags(SMALL, jvms).get(1);
      double percent = Double.parseDouble(flag.replace("-XX:MaxRAMPercentage=", ""));
      assertThat(percent * jvms).isBetween(69.9, 76.0);
    }
  }

  @Test
  void theSerialCollectorIsForJvmsWithFewCores() {
    assertThat(flags(SMALL, 4)).contains("-XX:+NeverActAsServerClassMachine");
    assertThat(flags(jdk(64, 8L << 30), 4)).doesNotContain("-XX:+NeverActAsServerClassMachine");
  }

  @Test
  void theSerialCollectorIsForSmallHeapsHoweverTheyAreSized() {
    String serial = "-XX:+NeverActAsServerClassMachine";
    Jdk large = jdk(2, 64L << 30);

    assertThat(flags(large, 2)).doesNotContain(serial);
    assertThat(flags(large, 16)).contains(serial);
    assertThat(flags(large, 2, "-Xmx16g")).contains(serial);
    assertThat(flags(large, 1, "-Xmx16g")).doesNotContain(serial);
    for (String small :
        List.of(
            "-Xmx4g",
            "-Xmx4096M",
            "-XX:MaxHeapSize=1000000000",
            "-XX:MaxRAMPercentage=5.5",
            "-XX:MaxRAMFraction=32",
            "-XX:MaxRAM=2g")) {
      assertThat(flags(large, 2, small)).as(small).contains(serial);
    }
    for (String big : List.of("-Xmx4097m", "-Xmx1T")) {
      assertThat(flags(SMALL, 1, "-Xmx1g", big)).doesNotContain(serial);
    }
    assertThat(flags(SMALL, 1, "-XX:MaxRAMPercentage=90")).doesNotContain(serial);
  }

  @Test
  void aCgroupsLimitNeedsNoMaxRamAndYieldsToTheUsersSizes() throws Exception {
    assertThat(flags(SMALL, 2)).noneMatch(flag -> flag.startsWith("-XX:MaxRAM="));
    assertThat(start(Map.of(), "-Xms400m")).contains(" MaxHeapSize = " + (400 << 20));
    assertThat(start(Map.of(), "-Xmx600m")).contains(" MaxHeapSize = " + (600 << 20));
  }

  @Test
  void everyMethodThatTheCompilerIsToldOfExists() throws ClassNotFoundException {
    for (String pattern : CompilerFlags.NOT_INLINED) {
      String[] parts = pattern.split("::", -1);

      assertThat(Class.forName(parts[0]).getDeclaredMethods())
          .as(pattern)
          .anyMatch(method -> method.getName().matches(parts[1].replace("*", ".*")));
    }
  }

  @Test
  void aUsersFlagsComeLast() {
    assertThat(flags(SMALL, 1, "-XX:+UsePerfData")).endsWith("-XX:+UsePerfData");
  }
}
