// Tells what class of address a URL's host is, as far as its spelling shows.

/** "link-local" takes in the cloud metadata services, and "reserved" what is nobody's address. */
export type AddressClass = "public" | "private" | "loopback" | "link-local" | "reserved";

type Range = readonly [first: string, prefixBits: number, AddressClass];

// From IANA's special-purpose registries. The first match counts.
const IPV4_RANGES: Range[] = [
  ["169.254.0.0", 16, "link-local"],
  ["100.100.100.200", 32, "link-local"],
  ["168.63.129.16", 32, "link-local"],
  ["192.0.0.192", 32, "link-local"],
  ["127.0.0.0", 8, "loopback"],
  ["10.0.0.0", 8, "private"],
  ["100.64.0.0", 10, "private"],
  ["172.16.0.0", 12, "private"],
  ["192.168.0.0", 16, "private"],
  ["198.18.0.0", 15, "private"],
  ["0.0.0.0", 8, "reserved"],
  ["192.0.0.0", 24, "reserved"],
  ["224.0.0.0", 3, "reserved"],
];
const IPV6_RANGES: Range[] = [
  ["fe80::", 10, "link-local"],
  ["fd00:ec2::", 32, "link-local"],
  ["fd20:ce::254", 128, "link-local"],
  ["fd00:c1::a9fe:a9fe", 128, "link-local"],
  ["::1", 128, "loopback"],
  ["fc00::", 7, "private"],
  ["fec0::", 10, "private"],
  ["2001::", 32, "reserved"],
  ["2000::", 3, "public"],
];
/** IPv6 ranges whose next 32 bits are an IPv4 address: mapped, compatible, NAT64 and 6to4. */
const IPV4_CARRIERS = [
  ["::ffff:0:0", 96],
  ["::", 96],
  ["64:ff9b::", 96],
  ["2002::", 16],
] as const;

const LOOPBACK_NAME = /(^|\.)localhost$|^(localhost6?\.localdomain6?|localhost6|ip6-localhost|ip6-loopback)$/;
const METADATA_NAME = /^(metadata(\.google\.internal|\.goog)?|instance-data(\..+\.internal)?)$/;
/** None of these is in the public DNS. `.svc` is a Kubernetes cluster's. */
const PRIVATE_NAME = /^[^.]*$|\.(local|localdomain|internal|intranet|home\.arpa|home|corp|lan|svc)$/;

const binary = (parts: string[], radix: number, width: number) =>
  parts.map((part) => parseInt(part, radix).toString(2).padStart(width, "0")).join("");

/** The address as ones and zeros. `URL` has already turned octal, hex and dotted tails into the plain forms. */
function bits(address: string): string {
  if (!address.includes(":")) return binary(address.split("."), 10, 8);
  const [head = "", tail = ""] = address.split("::").map((half) => binary(half.split(":").filter(Boolean), 16, 16));
  return head.padEnd(128 - tail.length, "0") + tail;
}

const within = (address: string, first: string, prefixBits: number) =>
  address.startsWith(bits(first).slice(0, prefixBits));

const lookUp = (address: string, ranges: Range[]) =>
  ranges.find(([first, prefixBits]) => within(address, first, prefixBits))?.[2];

const classifyIpv4 = (address: string) => lookUp(address, IPV4_RANGES) ?? "public";

function classifyIpv6(address: string): AddressClass {
  const listed = lookUp(address, IPV6_RANGES);
  if (listed && listed !== "public") return listed;
  const start = IPV4_CARRIERS.find(([first, prefixBits]) => within(address, first, prefixBits))?.[1];
  return start ? classifyIpv4(address.slice(start, start + 32)) : (listed ?? "reserved");
}

/** `url` must be HTTP or HTTPS, as other schemes leave their hosts unparsed. */
export function classify({ hostname }: URL): AddressClass {
  if (hostname.startsWith("[")) return classifyIpv6(bits(hostname.slice(1, -1)));
  const name = hostname.split(".").filter(Boolean).join(".");
  if (/^\d+\.\d+\.\d+\.\d+$/.test(name)) return classifyIpv4(bits(name));
  if (LOOPBACK_NAME.test(name)) return "loopback";
  if (METADATA_NAME.test(name)) return "link-local";
  return PRIVATE_NAME.test(name) ? "private" : "public";
}
