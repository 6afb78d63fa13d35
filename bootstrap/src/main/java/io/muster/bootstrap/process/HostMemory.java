package io.muster.bootstrap.process;

import io.muster.actors.system.Cgroups;
import java.nio.file.Path;
import java.util.List;

/**
 * The memory that this process and its children can have. What is unknown is {@link
 * Long#MAX_VALUE}.
 *
 * @param limitBytes the smallest limit of the cgroups above it
 */
public record HostMemory(long machineBytes, long limitBytes) {
  public static HostMemory local() {
    List<String> lines = Cgroups.linesOf(Path.of("/proc/meminfo"));
    long machineBytes =
        lines.isEmpty()
            ? Long.MAX_VALUE
            : Long.parseLong(lines.get(0).replaceAll("[^0-9]", "")) << 10;
    return new HostMemory(machineBytes, Cgroups.own().memoryBytes());
  }

  public long bytes() {
    return Math.min(machineBytes, limitBytes);
  }

  boolean isLimited() {
    return limitBytes < machineBytes;
  }
}
