package io.muster.runtime.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.FileInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(OS.LINUX)
class KeptAttributesTest {
  private static final ExtendedAttributes CALLS = ExtendedAttributes.LINUX;
  private static final String ACL = "system.posix_acl_access";

  @TempDir Path folder;
  private Path old;
  private Path fresh;

  @BeforeEach
  void createTheOldFile() throws IOException {
    assertThat(CALLS).as("this JDK's bindings").isNotNull();
    old = Files.writeString(folder.resolve("old"), "secret");
    fresh = folder.resolve("fresh");
    Files.setAttribute(old, "unix:mode", 0640);
  }

  /** The owner may read and write, user 43 may read, and the mask is for reading. */
  private static byte[] acl(int group, int others) {
    ByteBuffer bytes = ByteBuffer.allocate(44).order(ByteOrder.LITTLE_ENDIAN).putInt(2);
    for (int[] entry :
        new int[][] {{1, 6, -1}, {2, 4, 43}, {4, group, -1}, {16, 4, -1}, {32, others, -1}}) {
      bytes.putShort((short) entry[0]).putShort((short) entry[1]).putInt(entry[2]);
    }
    return bytes.array();
  }

  private static void setAcl(Path file, byte[] acl) throws IOException {
    try (FileInputStream in = new FileInputStream(file.toFile())) {
      CALLS.set(in.getFD(), ACL, acl);
    }
    assertThat(aclOf(file)).isEqualTo(acl);
  }

  private static byte[] aclOf(Path file) throws IOException {
    try (FileInputStream in = new FileInputStream(file.toFile())) {
      return CALLS.get(in.getFD(), ACL);
    }
  }

  private static Map<String, Object> accessTo(Path file) throws IOException {
    return Files.readAttributes(file, "unix:uid,gid,mode");
  }

  private boolean isRoot() throws IOException {
    return Files.getAttribute(folder, "unix:uid").equals(0);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void everythingButTheContentIsKeptWithTheJdksBindingsOrWithout(boolean bindings)
      throws IOException {
    setAcl(old, acl(0, 0));
    Files.setAttribute(old, "user:origin", "run 7".getBytes(UTF_8));
    if (isRoot()) {
      Files.setAttribute(old, "unix:uid", 41);
      Files.setAttribute(old, "unix:gid", 42);
    }
    KeptAttributes.create(fresh, 3, old, bindings ? CALLS : null);

    assertThat(fresh).hasBinaryContent(new byte[3]);
    assertThat(accessTo(fresh)).isEqualTo(accessTo(old));
    assertThat(aclOf(fresh)).isEqualTo(acl(0, 0));
    assertThat((byte[]) Files.getAttribute(fresh, "user:origin"))
        .asString(UTF_8)
        .isEqualTo("run 7");
  }

  /** A folder's default ACL gives a new file one in just this way. */
  @Test
  void anAclThatTheOldFileLackedIsRemoved() throws IOException {
    setAcl(Files.createFile(fresh), acl(4, 0));
    KeptAttributes.create(fresh, 0, old, CALLS);
    assertThat(aclOf(fresh)).isEmpty();
    assertThat(accessTo(fresh)).isEqualTo(accessTo(old));
  }

  @ParameterizedTest
  @CsvSource({"640, 600", "664, 644", "604, 600", "222, 222"})
  void anotherGroupGetsOnlyWhatEveryoneHad(String before, String after) throws Exception {
    Files.setAttribute(old, "unix:mode", Integer.parseInt(before, 8));
    replaceAsAnOutsider();
    assertThat((Integer) Files.getAttribute(fresh, "unix:mode") & 0777)
        .isEqualTo(Integer.parseInt(after, 8));
  }

  @Test
  void anotherGroupGetsNothingFromAnAclAndItsNamedUsersKeepTheirRights() throws Exception {
    setAcl(old, acl(4, 0));
    replaceAsAnOutsider();
    assertThat(aclOf(fresh)).isEqualTo(acl(0, 0));
  }

  /** Only root can give a file a foreign group. The writer is root too, without its privileges. */
  private void replaceAsAnOutsider() throws Exception {
    assumeTrue(isRoot());
    Files.setAttribute(old, "unix:gid", 42);
    Process writer =
        new ProcessBuilder(
                "setpriv",
                "--bounding-set=-all",
                "--inh-caps=-all",
                ProcessHandle.current().info().command().orElseThrow(),
                "-cp",
                System.getProperty("java.class.path"),
                Outsider.class.getName(),
                old.toString(),
                fresh.toString())
            .redirectErrorStream(true)
            .start();
    String output = new String(writer.getInputStream().readAllBytes(), UTF_8);
    assertThat(writer.waitFor()).as(output).isZero();
    assertThat(Files.getAttribute(fresh, "unix:gid")).isNotEqualTo(42);
  }

  static final class Outsider {
    public static void main(String[] args) throws IOException {
      KeptAttributes.create(Path.of(args[1]), 1, Path.of(args[0]), ExtendedAttributes.LINUX);
    }
  }
}
