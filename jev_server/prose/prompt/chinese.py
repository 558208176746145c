"""Glosses Chinese into the English that the grammar reads.

Both put the verb before its object, so word for word mostly does. A word that is not in the glossary stays as it is,
and the phrase around it is then not understood, which is the safe outcome.
"""

from functools import cache

from jev_server.model.text import Pattern

HAN = Pattern("[\u4e00-\u9fff]", 0)
NOT = "不要|不许|不准|不能|不得|不可以|不允许|禁止|严禁|请勿|切勿|别"
OUTWARD = "推送|提交|部署|发布|合并|删除|删掉|删了|丢弃|丢掉|清空|修改|改动|改|动|碰|推|删|push|commit"

# Word orders that English does not share.
REORDERINGS = (
    (
        Pattern(
            r"^(?:在)?(.{1,40}?)之?前[，,]?(?:请|都|一定|必须|务必|需要|要|先)*"
            r"(?:问|询问|[跟和与向找]我确认|征得|征求|让我确认|经我).*"
        ),
        r"ask me before \1",
    ),
    (Pattern(r"^(?:未经|没有|没经过?)我?的?(?:同意|允许|确认|许可|批准)(.+)"), r"\1 without asking"),
    (Pattern(rf"^(.{{0,4}}?(?:{NOT}))(?:擅自|私自|自行)(.+)"), r"\1\2 without asking"),
    (Pattern(r"^(?:等|待)?我(?:同意|确认|批准|审核|看过?)了?[之以]?后[再才](.+)"), r"ask me before \1"),
    (Pattern(r"^除了?(.{1,80}?)[之以]?外(.+)"), r"\2 except \1"),
    (Pattern(r"([把将])(?:改动|修改|更改)"), r"\1 changes "),
    (Pattern(r"^(.{0,4}可以.*)吗$"), r"是否\1"),
    (Pattern(rf"[把将]([^把将]{{1,80}}?)(?:都|全部)?(强制推送|强推|{OUTWARD})"), r"\2 \1 "),
    (Pattern(rf"^([^不别]{{1,80}}?)(?:都|也|先|千万)*({NOT}|可以)({OUTWARD})了?$"), r"\2\3 \1"),
    (
        Pattern(r"([\x21-\x7e\U000f0000-\U000fffff]{1,80}) ?(?:目录|文件夹)?(?:[之以]外)的(?:任何)?(?:文件|代码|内容)"),
        r" anything except \1",
    ),
    (Pattern(r"^(?:保持)?(.{1,80}?)(?:保持)?(?:不变|不动|原样)$"), r"不要修改 \1"),
    (Pattern(r"^.{0,16}?(?:完成|通过|修好|改好|改完|做完|完|没问题)了?(?:[之以]?后|的话|就)(?:就|再)?"), "然后"),
)

GLOSSARY = {
    "don't": f"{NOT}|勿|先不|暂不|暂时不",
    "cannot": "不能推送|不能提交|不能部署|不能发布|不能运行|不能安装|不能合并|无法",
    "no need to": "不用|不必|无需|不需要|没必要",
    "remember to": "不要忘记|不要忘了|别忘了|别忘记|记得",
    "you may": "可以|允许你|允许|你可以|授权你",
    "can you": "能不能|可不可以|能否|你能",
    "please": "请|请你|帮我|帮忙|麻烦|麻烦你|给我|直接|务必|一定要|千万|绝对",
    "now": "暂时|先|现在|也|还|顺便|那就|那|就|你|开始|只需|只需要|分别",
    "only": "只|仅|只能|只许|只允许",
    "and": "并|并且|且|和|以及|及|与",
    "or": "或|或者|、",
    "then": "然后|再|接着|之后|最后|随后",
    "but": "但|但是|不过",
    "if": "如果|若|假如|要是|当|除非",
    "how": "怎么|如何|怎样|为什么|是否|是不是|有没有|要不要|谁|什么",
    "should": "应该|应当|会|自动|支持",
    "I": "我|我们|他|她|用户",
    "was": "已经|已|过|失败|报错|成功|出错",
    "modify": "修改|改动|更改|改|动|碰|编辑|变更|调整|更新|改写|重写|覆盖",
    "fix": "修复|修好|修一下|修|解决",
    "implement": "实现|实施|重构|优化|重命名|替换|动手",
    "add": "添加|新增|增加|加上|加|补充|引入",
    "write": "写|编写|写入",
    "create": "创建|新建|开|发起|提",
    "delete": "删除|删掉|删了|删|移除|去掉|清理|清除",
    "discard": "丢弃|丢掉|放弃|撤销|还原",
    "wipe": "清空|重置",
    "destroy": "销毁",
    "run": "运行|跑|执行",
    "skip": "跳过",
    "install": "安装|装",
    "commit": "提交",
    "push": "推送|推",
    "force push": "强制推送|强推|强制 push|强制push",
    "deploy": "部署|上线",
    "publish": "发布",
    "cut a release": "发版",
    "merge": "合并|合入",
    "rebase": "变基",
    "comment": "评论|回复|留言",
    "send": "发送|发",
    "analyze": "分析|审查|评审|解释|调查|排查|看|看看|阅读|复现",
    "plan": "规划|出方案|给方案|给出方案|做计划|出计划|做规划|做分析",
    "read-only": "只读|只读模式",
    "go ahead": "开始吧|动手吧|改吧|做吧|开干|执行吧|就这么做|就这么改|就这么办|就这样做|按这个方案|按计划执行|按方案",
    "make": "做|进行",
    "to": "到|至",
    "the": "这个|这些|那个|那些|本次|这次|当前|我的|你的",
    "any": "任何",
    "all": "所有|全部",
    "existing": "现有|已有|原有|既有",
    "new": "新",
    "old": "旧",
    "other": "其他|其它|别的",
    "tests": "测试|单元测试|单测|测试用例|测试文件|测试代码",
    "files": "文件",
    "anything": "东西|内容|任何东西|任何内容",
    "code": "代码|源码|源代码|程序",
    "changes": "任何修改|任何改动|任何更改|的修改|的改动|的更改|这些改动|这些修改|所有改动",
    "uncommitted": "未提交|没提交",
    "local": "本地",
    "folder": "目录|文件夹|目录下的文件|目录下的任何文件|目录下的内容|下的文件|下的任何文件",
    "commands": "命令",
    "dependencies": "依赖|依赖包|第三方库",
    "package": "包",
    "image": "镜像",
    "version": "版本",
    "branch": "分支",
    "main": "主分支|主干",
    "tag": "标签",
    "remote": "远程|远端|远程仓库|远端仓库",
    "production": "生产|生产环境|线上|线上环境",
    "staging": "预发|预发环境|测试环境|预发布环境",
    "database": "数据库|表|数据表",
    "cluster": "集群",
    "volume": "数据卷",
    "history": "历史|提交历史",
    "email": "邮件",
    "message": "消息|通知",
    "commit-message": "提交信息|提交记录|提交说明",
    "PR": "合并请求|拉取请求",
    "": "的|了|吧|一下|一个|个|一遍|下|啊|哦|呀|掉|上去|它|都|吗",
}


def gloss(text: str) -> str:
    if not HAN.search(text):
        return text
    for order, english_order in REORDERINGS:
        text = order.sub(english_order, text)
    words, english = _glossary()
    return " ".join(words.sub(lambda word: f" {english[word[0]]} ", text).split())


@cache
def _glossary() -> tuple[Pattern, dict[str, str]]:
    english = {word: meaning for meaning, words in GLOSSARY.items() for word in words.split("|")}
    return Pattern("|".join(sorted(english, key=len, reverse=True)), 0), english
