package io.muster.actors.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CgroupsTest {
  @TempDir Path mount;

  private void write(String file, String value) throws IOException {
    Files.createDirectories(mount.resolve(file).getParent());
    Files.writeString(mount.resolve(file), value + "\n");
  }

  private long limitIn(String membership) {
    return new Cgroups(List.of("3:cpuset:/", membership), mount).memoryBytes();
  }

  @Test
  void theMemoryLimitIsTheSmallestOnTheWayUp() throws IOException {
    write("slurm/memory.max", "8000");
    write("slurm/job/memory.max", "2000");
    write("slurm/job/step/memory.max", "3000");
    write("slurm/job/step/task/memory.max", "max");
    assertThat(limitIn("0::/slurm/job/step/task")).isEqualTo(2000);
    assertThat(limitIn("0::/other")).isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void versionOneIsReadTooAndSoIsAContainerThatSeesOnlyItsOwnGroup() throws IOException {
    write("memory/job/memory.limit_in_bytes", "2000");
    write("memory/job/task/memory.limit_in_bytes", "9223372036854771712");
    assertThat(limitIn("4:memory:/job/task")).isEqualTo(2000);
    write("memory/memory.limit_in_bytes", "5000");
    assertThat(limitIn("4:memory:/docker/abc")).isEqualTo(5000);
  }
}
