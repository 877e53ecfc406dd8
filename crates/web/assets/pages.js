// Every page. `#name/arg` loads `pages/name.js`, whose default export takes a Page (see app.js)
// and returns what to show.

/**
 * @typedef {object} Entry
 * @property {string} name
 * @property {[string, string]} title
 * @property {import("./lib/icons.js").Icon} icon
 * @property {"tab" | "hidden" | keyof typeof groups} place Tabs are few; More lists the rest by group.
 * @property {boolean} [onceUsed] In the side bar only while `/api/in-use` names it.
 * @property {[string, string]} [about] A line under its title in that list.
 * @property {string} [needs] Shown only where the daemon has this extension.
 * @property {boolean} [styled] Loads `pages/name.css` too.
 * @property {"wide" | "bare"} [layout] All the room beside the navigation, or the whole window.
 */

export const groups = {
  automation: ["Automation", "自动化"],
  control: ["Control", "管理"],
  connections: ["Connections", "连接"],
};

/** @type {Entry[]} */
export const pages = [
  { name: "chat", title: ["Chat", "对话"], icon: "chat", place: "tab", layout: "wide", styled: true },
  { name: "tasks", title: ["Tasks", "任务"], icon: "list", place: "tab", styled: true },
  { name: "status", title: ["Status", "状态"], icon: "pulse", place: "tab" },
  {
    name: "scripts",
    title: ["Scripts", "脚本"],
    about: ["Fixed steps that run with no model", "不调用模型的固定步骤"],
    icon: "code",
    place: "automation",
    onceUsed: true,
    styled: true,
  },
  {
    name: "routines",
    title: ["Routines", "例程"],
    about: ["What Tapline has learned to repeat", "Tapline 学会重复做的事"],
    icon: "bolt",
    place: "automation",
    onceUsed: true,
    styled: true,
  },
  {
    name: "schedules",
    title: ["Schedules", "定时任务"],
    about: ["Tasks that start by themselves", "自动执行的任务"],
    icon: "clock",
    place: "automation",
    onceUsed: true,
  },
  {
    name: "skills",
    title: ["Skills", "技能"],
    about: ["Know-how for the model", "提供给模型的经验"],
    icon: "spark",
    place: "automation",
    onceUsed: true,
  },
  {
    name: "settings",
    title: ["Settings", "设置"],
    about: ["Model, chat apps and limits", "模型、聊天应用和各项限制"],
    icon: "settings",
    place: "control",
  },
  {
    name: "device",
    title: ["Device", "设备"],
    about: ["Permissions and battery", "权限与电池"],
    icon: "phone",
    place: "control",
    needs: "device",
  },
  {
    name: "cloud",
    title: ["Cloud chat", "云端对话"],
    about: ["Messages from your own server", "与你自己的服务器收发消息"],
    icon: "globe",
    place: "connections",
    onceUsed: true,
    layout: "wide",
    styled: true,
  },
  {
    name: "tools",
    title: ["Tools", "工具"],
    about: ["What may be done on the phone", "允许在手机上做什么"],
    icon: "tool",
    place: "control",
  },
  {
    name: "verdicts",
    title: ["Verdicts", "复核结果"],
    about: ["Controls that were judged, and are remembered", "已判断并记住的控件"],
    icon: "check",
    place: "control",
    onceUsed: true,
  },
  {
    name: "audit",
    title: ["Audit", "审计"],
    about: ["Every decision, step and approval", "每一次决定、操作和批准"],
    icon: "shield",
    place: "control",
  },
  {
    name: "car",
    title: ["Car", "小车"],
    about: ["Steer a Wi-Fi toy car", "遥控 Wi-Fi 玩具小车"],
    icon: "car",
    place: "connections",
    onceUsed: true,
    layout: "bare",
    styled: true,
  },
  {
    name: "access",
    title: ["Other devices", "其他设备"],
    about: ["Open this console elsewhere", "在别处打开控制台"],
    icon: "wifi",
    place: "connections",
    onceUsed: true,
  },
  {
    name: "programs",
    title: ["Other programs", "其他程序"],
    about: ["The control API and MCP", "控制 API 和 MCP"],
    icon: "code",
    place: "connections",
    onceUsed: true,
    needs: "programs",
  },
  { name: "more", title: ["More", "更多"], icon: "more", place: "tab" },
  {
    name: "setup",
    title: ["Set-up", "设置向导"],
    icon: "play",
    place: "hidden",
    layout: "bare",
    styled: true,
  },
  { name: "debug", title: ["Run a tool", "手动运行工具"], icon: "code", place: "hidden" },
];
