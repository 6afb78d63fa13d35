package io.muster.actors.progress;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.actors.system.Cgroups;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CoresTest {
  @TempDir Path mount;

  private void write(String file, String text) throws IOException {
    Files.createDirectories(mount.resolve(file).getParent());
    Files.writeString(mount.resolve(file), text + "\n");
  }

  @Test
  void jvmsThatAreEachPinnedToACoreOfTheirOwnHaveThemAll() {
    assertThat(Cores.sharedBy(List.of("1", "2", "100000000"), new Cgroups(List.of(), mount)))
        .isEqualTo(3);
    assertThat(Cores.sharedBy(List.of("1", "1"), new Cgroups(List.of(), mount))).isOne();
  }

  @Test
  void theSmallestQuotaOnTheWayUpCapsThem() throws IOException {
    write("job/cpu.max", "250000 100000");
    write("job/step/cpu.max", "max 100000");

    assertThat(Cores.sharedBy(List.of("ff"), new Cgroups(List.of("0::/job/step"), mount)))
        .isEqualTo(2);
    assertThat(Cores.sharedBy(List.of("ff"), new Cgroups(List.of("0::/other"), mount)))
        .isEqualTo(8);
  }

  @Test
  void aQuotaOfTheOlderKindCountsToo() throws IOException {
    write("cpu,cpuacct/cpu.cfs_quota_us", "-1");
    write("cpu,cpuacct/cpu.cfs_period_us", "100000");
    write("cpu,cpuacct/job/cpu.cfs_quota_us", "300000");
    write("cpu,cpuacct/job/cpu.cfs_period_us", "100000");

    assertThat(
            Cores.sharedBy(
                List.of("ff"), new Cgroups(List.of("3:cpuset:/", "2:cpu,cpuacct:/job"), mount)))
        .isEqualTo(3);
  }

  @Test
  void thisProcessHasAtLeastTheCoresThatTheJvmCounts() {
    assertThat(Cores.sharedBy(List.of(Cores.ownMask()), new Cgroups(List.of(), mount)))
        .isGreaterThanOrEqualTo(Runtime.getRuntime().availableProcessors());
  }
}
