declare module "*.cl" {
  const source: string;
  export default source;
}
