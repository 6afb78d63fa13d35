package io.muster.runtime.file;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Makes a new file with the owner, group, mode, ACL and extended attributes of an old one, as far
 * as this user may set them. Where one cannot be kept, access narrows and never widens. The steps
 * in between may be wider, so the new file must be in a folder that nobody else can enter.
 */
final class KeptAttributes {
  private static final String POSIX_ACL = "system.posix_acl_access";
  private static final String NFS4_ACL = "system.nfs4_acl";
  private static final int ACL_GROUP_TAG = 4;
  private static final int OWNER = 0700;
  private static final int OWNER_WRITE = 0200;

  private final Path old;
  private final Path fresh;

  private KeptAttributes(Path old, Path fresh) {
    this.old = old;
    this.fresh = fresh;
  }

  /**
   * Creates {@code fresh} as {@code length} zeros. Without {@code calls}, the only way to the ACL
   * is a copy of the whole old file.
   */
  static void create(Path fresh, long length, Path old, @Nullable ExtendedAttributes calls)
      throws IOException {
    boolean copied = calls == null && Files.isReadable(old);
    if (copied) {
      Files.copy(old, fresh, StandardCopyOption.COPY_ATTRIBUTES);
    }
    KeptAttributes kept = new KeptAttributes(old, fresh);
    try (RandomAccessFile file = new RandomAccessFile(fresh.toFile(), "rw")) {
      file.setLength(0);
      file.setLength(length);
      boolean sameGroup = kept.keep("unix:gid");
      boolean hasAccess =
          calls == null ? copied && sameGroup : kept.tryCopyAccess(calls, file.getFD(), sameGroup);
      if (!hasAccess) {
        // Under an ACL, a mode's group bits are only a limit, and do not say who may read.
        kept.setMode(modeOf(old) & OWNER);
      } else if (copied) {
        kept.setMode(modeOf(old));
      }
    }
    if (!kept.keep("unix:uid")) {
      // This user is the owner now, and its ranks have yet to open the file.
      kept.setMode(modeOf(fresh) | OWNER_WRITE);
    }
  }

  /** Tells whether the new file now has the old one's mode and ACL, narrowed as its group needs. */
  private boolean tryCopyAccess(ExtendedAttributes calls, FileDescriptor to, boolean sameGroup) {
    try {
      if (Files.isReadable(old)) {
        try (FileInputStream from = new FileInputStream(old.toFile())) {
          return copyAccess(calls, from.getFD(), to, sameGroup);
        }
      }
      try (FileOutputStream from = new FileOutputStream(old.toFile(), true)) {
        return copyAccess(calls, from.getFD(), to, sameGroup);
      }
    } catch (IOException refused) {
      return false;
    }
  }

  private boolean copyAccess(
      ExtendedAttributes calls, FileDescriptor from, FileDescriptor to, boolean sameGroup)
      throws IOException {
    if (calls.get(to, POSIX_ACL).length > 0) {
      // It came from the folder's default ACL, and may name people whom the old file did not.
      calls.remove(to, POSIX_ACL);
    }
    calls.copy(from, to);
    int mode = modeOf(old);
    setMode(mode);
    byte[] acl = calls.get(from, POSIX_ACL);
    byte[] nfs4Acl = calls.get(from, NFS4_ACL);
    if (!Arrays.equals(calls.get(to, POSIX_ACL), acl)
        || !Arrays.equals(calls.get(to, NFS4_ACL), nfs4Acl)
        || (!sameGroup && nfs4Acl.length > 0)) {
      return false;
    } else if (!sameGroup) {
      narrowForAnotherGroup(calls, to, mode, acl);
    }
    return true;
  }

  /**
   * The file has another group now, so people move between "group" and "others". Both therefore get
   * only the rights that both had.
   */
  private void narrowForAnotherGroup(
      ExtendedAttributes calls, FileDescriptor to, int mode, byte[] acl) throws IOException {
    int common = mode & (mode >> 3) & 7;
    if (acl.length == 0) {
      setMode((mode & OWNER) | (common << 3) | common);
      return;
    }
    // After a version of 4 bytes, each entry has a tag and permissions of 2 bytes, and an id of 4.
    ByteBuffer entries = ByteBuffer.wrap(acl).order(ByteOrder.LITTLE_ENDIAN);
    for (int at = 4; at < acl.length; at += 8) {
      if (entries.getShort(at) == ACL_GROUP_TAG) {
        common &= entries.getShort(at + 2);
        entries.putShort(at + 2, (short) 0);
      }
    }
    calls.set(to, POSIX_ACL, acl);
    setMode((mode & ~7) | common);
  }

  /** Tells whether the new file now has the old one's id of a user or a group. */
  private boolean keep(String id) throws IOException {
    Object wanted = Files.getAttribute(old, id);
    if (wanted.equals(Files.getAttribute(fresh, id))) {
      return true;
    }
    try {
      Files.setAttribute(fresh, id, wanted);
    } catch (FileSystemException notPermitted) {
      return false;
    }
    return wanted.equals(Files.getAttribute(fresh, id));
  }

  /** Some servers rewrite an ACL at any change of mode, even to the same one. */
  private void setMode(int mode) throws IOException {
    if (modeOf(fresh) != mode) {
      Files.setAttribute(fresh, "unix:mode", mode);
    }
  }

  private static int modeOf(Path file) throws IOException {
    return (Integer) Files.getAttribute(file, "unix:mode") & 0777;
  }
}
