package io.muster.actors.security;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.MessageDigest;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.HexFormat;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedKeyManager;
import javax.net.ssl.X509TrustManager;
import org.apache.pekko.remote.artery.tcp.SSLEngineProvider;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Mutual TLS for the connections that {@code muster.encrypt} covers, and for Artery, which is
 * Pekko's remoting. Artery always needs it, because it has no authentication and decodes messages
 * before its own handshake.
 *
 * <p>Each JVM makes a random key and a certificate for it. Where an authority's signature would be,
 * the certificate holds an HMAC under the job's secret, and a JVM trusts only certificates that do.
 * So no two JVMs have to compute the same key, and each may use whichever security providers it
 * has. The key is made at the first connection, on that connection's thread.
 */
public final class JobTls implements SSLEngineProvider {
  private static final String PROTOCOL = "TLSv1.3";
  private static final String PURPOSE = "tls certificate";
  private static final String NAME = "muster";
  private static final int SEQUENCE = 0x30;

  private final Secret secret;
  private @Nullable SSLContext context;

  /** This JVM has no TLS that a job can use, so another attempt would fail in the same way. */
  public static final class UnavailableException extends SSLException {
    private static final long serialVersionUID = 1L;

    UnavailableException(Throwable cause) {
      super(
          "this JVM cannot use TLS 1.3 with a P-256 key (%s); check its security providers and java.security, or set muster.encrypt=off on a network that you trust"
              .formatted(cause),
          cause);
    }
  }

  public JobTls(Secret secret) {
    this.secret = secret;
  }

  @Override
  public SSLEngine createServerSSLEngine(String host, int port) {
    SSLEngine engine = forArtery(false);
    TlsDeadline.watch(engine);
    return engine;
  }

  @Override
  public SSLEngine createClientSSLEngine(String host, int port) {
    return forArtery(true);
  }

  @Override
  public Option<Throwable> verifyClientSession(String host, SSLSession session) {
    return Option.empty();
  }

  @Override
  public Option<Throwable> verifyServerSession(String host, SSLSession session) {
    return Option.empty();
  }

  private SSLEngine forArtery(boolean client) {
    try {
      return engine(client);
    } catch (UnavailableException e) {
      throw new UncheckedIOException(e);
    }
  }

  public SSLEngine engine(boolean client) throws UnavailableException {
    return engine(context(), client);
  }

  private static SSLEngine engine(SSLContext context, boolean client) {
    SSLEngine engine = context.createSSLEngine();
    engine.setUseClientMode(client);
    engine.setSSLParameters(parameters());
    return engine;
  }

  /** Runs the TLS handshake over a connected socket, within that socket's timeout. */
  public SSLSocket encrypt(Socket plain, boolean client) throws IOException {
    // Given no name for the peer, Conscrypt looks for one by reflection that the JDK forbids.
    SSLSocket socket =
        (SSLSocket) context().getSocketFactory().createSocket(plain, NAME, plain.getPort(), true);
    socket.setUseClientMode(client);
    socket.setSSLParameters(parameters());
    try {
      socket.startHandshake();
    } catch (RuntimeException e) {
      // A security provider's own failure comes through unwrapped.
      throw new SSLException("the TLS handshake failed: " + e, e);
    }
    return socket;
  }

  private static SSLParameters parameters() {
    SSLParameters parameters = new SSLParameters();
    parameters.setProtocols(new String[] {PROTOCOL});
    parameters.setNeedClientAuth(true);
    return parameters;
  }

  private synchronized SSLContext context() throws UnavailableException {
    if (context == null) {
      try {
        context = createContext();
      } catch (GeneralSecurityException | SSLException | RuntimeException | LinkageError e) {
        throw new UnavailableException(e);
      }
    }
    return context;
  }

  private SSLContext createContext() throws GeneralSecurityException, SSLException {
    KeyPair keys = KeyExchange.newKeys();
    Identity identity = new Identity(keys.getPrivate(), certify(keys.getPublic()));
    // This takes whichever provider comes first. Naming the JDK's own provider would be no safer,
    // since that one fails when Conscrypt is installed before it.
    SSLContext created = SSLContext.getInstance(PROTOCOL);
    created.init(new KeyManager[] {identity}, new TrustManager[] {identity}, null);
    // This throws if the JVM's policy forbids the protocol or all of its ciphers.
    engine(created, true).beginHandshake();
    return created;
  }

  /** The JDK has no public way to make a certificate, so this writes a minimal one in DER. */
  private X509Certificate certify(PublicKey key) throws CertificateException {
    byte[] ecdsaWithSha256 = HexFormat.of().parseHex("2a8648ce3d040302");
    byte[] algorithm = der(SEQUENCE, der(0x06, ecdsaWithSha256));
    byte[] commonName =
        der(SEQUENCE, der(0x06, new byte[] {0x55, 0x04, 0x03}), der(0x0c, ascii(NAME)));
    byte[] name = der(SEQUENCE, der(0x31, commonName));
    byte[] validity =
        der(SEQUENCE, der(0x17, ascii("700101000000Z")), der(0x18, ascii("99991231235959Z")));
    byte[] body =
        der(SEQUENCE, der(0x02, new byte[] {1}), algorithm, name, validity, name, key.getEncoded());
    byte[] proof = der(0x03, new byte[] {0}, secret.sign(PURPOSE, body));
    byte[] certificate = der(SEQUENCE, body, algorithm, proof);
    return (X509Certificate)
        CertificateFactory.getInstance("X.509")
            .generateCertificate(new ByteArrayInputStream(certificate));
  }

  /** For contents under 256 bytes, which all of the certificate's are. */
  private static byte[] der(int tag, byte[]... parts) {
    ByteArrayOutputStream contents = new ByteArrayOutputStream();
    for (byte[] part : parts) {
      contents.writeBytes(part);
    }
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(tag);
    if (contents.size() >= 0x80) {
      out.write(0x81);
    }
    out.write(contents.size());
    out.writeBytes(contents.toByteArray());
    return out.toByteArray();
  }

  private static byte[] ascii(String text) {
    return text.getBytes(StandardCharsets.US_ASCII);
  }

  private final class Identity extends X509ExtendedKeyManager implements X509TrustManager {
    private final PrivateKey key;
    private final X509Certificate certificate;

    Identity(PrivateKey key, X509Certificate certificate) {
      this.key = key;
      this.certificate = certificate;
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type)
        throws CertificateException {
      if (chain.length != 1
          || !MessageDigest.isEqual(
              chain[0].getSignature(), secret.sign(PURPOSE, chain[0].getTBSCertificate()))) {
        throw new CertificateException("the peer does not share this job's secret");
      }
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type)
        throws CertificateException {
      checkClientTrusted(chain, type);
    }

    /** Names no issuer, so that an outsider learns nothing from the handshake. */
    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return new X509Certificate[0];
    }

    @Override
    public String chooseEngineClientAlias(String[] types, Principal[] issuers, SSLEngine engine) {
      return NAME;
    }

    @Override
    public String chooseEngineServerAlias(String type, Principal[] issuers, SSLEngine engine) {
      return NAME;
    }

    @Override
    public String chooseClientAlias(String[] types, Principal[] issuers, Socket socket) {
      return NAME;
    }

    @Override
    public String chooseServerAlias(String type, Principal[] issuers, Socket socket) {
      return NAME;
    }

    @Override
    public String[] getClientAliases(String type, Principal[] issuers) {
      return new String[] {NAME};
    }

    @Override
    public String[] getServerAliases(String type, Principal[] issuers) {
      return new String[] {NAME};
    }

    @Override
    public X509Certificate[] getCertificateChain(String alias) {
      return new X509Certificate[] {certificate};
    }

    @Override
    public PrivateKey getPrivateKey(String alias) {
      return key;
    }
  }
}
